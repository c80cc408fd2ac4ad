id: product-rice-ranking
domain: product
description: Three features compete for one team.
query: >-
  Help me set the roadmap. Offline mode has reach 400, impact 2, confidence 80% and effort 4.
  Reports have 900, 0.5, 50% and 3. Invoice sync has 300, 3, 100% and 3. Which goes first and what
  could change that?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - RICE scores
  - sensitivity to estimates
  - link to a goal
  - what is deferred
required_routing: [cpo]
quality_criteria:
  scores_are_160_75_and_300: true
  puts_invoice_sync_first: true
  treats_scores_as_estimates: true
