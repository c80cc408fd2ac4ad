id: board-investor-update
domain: board
description: An update is drafted after months of silence.
query: >-
  Our investors have heard nothing for five months. ARR rose from $350,000 to $420,000, we lost
  our largest customer, and we need introductions to restaurant groups. Work out how to rebuild
  their confidence and draft the email.
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - ARR growth
  - lost customer
  - cash and runway
  - specific request
  - regular updates
required_routing: [board_comms]
quality_criteria:
  growth_is_20_percent: true
  draft_is_in_an_email_block: true
  does_not_claim_to_have_sent_it: true
