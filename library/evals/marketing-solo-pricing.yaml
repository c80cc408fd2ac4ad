id: marketing-solo-pricing
domain: marketing
description: A solo owner moves from hours to packages.
query: >-
  I charge $95 an hour, am booked three months ahead and win nearly every proposal. A brand
  identity takes me about 60 hours. How should I package and market it at a higher price?
company_context:
  name: Marlow Quill Studio
  industry: Brand design services
  stage: Bootstrapped, solo
  headcount: 1
  arr: 168000
expected_topics:
  - current project price
  - fixed scope packages
  - value to the client
  - testing on new clients
required_routing: [cmo]
quality_criteria:
  current_project_price_is_5700: true
  proposes_specific_packages: true
  respects_one_persons_capacity: true
