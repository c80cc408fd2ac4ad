id: strategy-free-competitor
domain: strategy
description: A larger rival bundles a competing feature for free.
query: >-
  A large accounting suite has just added free dispatching. Our win rate with firms under 10
  technicians fell from 35% to 20%, but above that size it is still 40%. Should we cut our price?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - win rate by segment
  - differentiation for larger firms
  - cost of a general price cut
  - win and loss interviews
required_routing: [cso]
quality_criteria:
  takes_a_position_on_price: true
  treats_segments_separately: true
  gives_dated_next_steps: true
