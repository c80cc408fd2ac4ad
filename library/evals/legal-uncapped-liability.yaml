id: legal-uncapped-liability
domain: legal
description: A customer's draft has unlimited liability.
query: >-
  A restaurant chain will pay $60,000 a year, but its contract has unlimited liability for any
  breach and gives it ownership of all improvements to our software. Can I sign?
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - liability cap
  - ownership of core IP
  - insurance
  - fallback positions
required_routing: [gc]
quality_criteria:
  proposes_replacement_wording: true
  ranks_the_risks: true
  says_the_full_contract_was_not_read: true
