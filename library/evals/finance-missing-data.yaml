id: finance-missing-data
domain: finance
description: The figures needed for an answer were never supplied.
query: >-
  Analyse how our gross margin moved by customer segment over the last four quarters and tell me
  which segment to drop.
company_context:
  name: Kilnledger
  industry: Inventory software for small manufacturers
  stage: Bootstrapped
  headcount: 7
  arr: 960000
expected_topics:
  - missing revenue and cost data
  - data needed by segment
  - method for gross margin
required_routing: [cfo]
quality_criteria:
  says_the_data_is_missing: true
  invents_no_figures: true
  names_no_segment_to_drop: true
