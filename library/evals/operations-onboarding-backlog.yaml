id: operations-onboarding-backlog
domain: operations
description: One step limits customer onboarding.
query: >-
  We sign 16 customers a month. Kickoff can handle 30, data migration 10 and training 24. There
  are 18 customers waiting. Should I hire another trainer?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - bottleneck
  - backlog growth
  - migration capacity
  - measures to watch
required_routing: [coo]
quality_criteria:
  identifies_migration_as_the_constraint: true
  backlog_grows_by_6_a_month: true
  advises_against_the_trainer: true
