id: operations-key-person
domain: operations
description: Delivery depends on one person.
query: >-
  Only one of us can deploy or restore the database, and she leaves for six weeks in a month. How
  do we prepare without adding bureaucracy?
company_context:
  name: Kilnledger
  industry: Inventory software for small manufacturers
  stage: Bootstrapped
  headcount: 7
  arr: 960000
expected_topics:
  - runbooks
  - a trained deputy
  - restore rehearsal
  - access and escalation
required_routing: [coo]
quality_criteria:
  fits_a_team_of_seven: true
  includes_a_real_rehearsal: true
  gives_a_weekly_plan: true
