id: strategy-okrs-as-tasks
domain: strategy
description: Draft OKRs are a list of tasks.
query: >-
  Our OKRs for next quarter are to redesign the site, ship the mobile app, hire two people, start
  a podcast and attend three trade shows. Only 45% of new restaurants finish set-up. Please
  improve them.
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - outcomes in place of tasks
  - activation baseline and target
  - fewer objectives
  - work to stop
required_routing: [cso]
quality_criteria:
  rewrites_the_okrs: true
  uses_the_given_baseline: true
  labels_targets_as_proposals: true
