id: finance-series-b-timing
domain: finance
description: Whether to raise is a question for several domains.
query: >-
  We grew 70% this year with net revenue retention of 96%. Should we raise a Series B now or mend
  retention first, and how do I put the choice to the board?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - time needed to raise
  - retention below 100%
  - milestones
  - plan without new money
  - board decision
required_routing: [cfo, cso, board_comms]
quality_criteria:
  recommends_one_path: true
  works_back_from_runway: true
  speaks_in_one_voice: true
