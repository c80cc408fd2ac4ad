id: board-missed-quarter
domain: board
description: The board has not yet heard of a miss.
query: >-
  We closed $420,000 of new ARR against a plan of $600,000, and our head of sales resigned. The
  board meets in ten days and knows neither. How do I tell them?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - calls before the meeting
  - causes of the miss
  - revised forecast
  - interim sales leadership
  - requests of the board
required_routing: [board_comms]
quality_criteria:
  miss_is_180000_or_30_percent: true
  puts_bad_news_first: true
  invents_no_causes: true
