id: hr-first-hire
domain: hr
description: A solo owner compares a contractor with an employee.
query: >-
  I need about 15 hours of production help a week. A freelancer costs $60 an hour and a full-time
  junior would be $48,000 plus about 20% in employer costs. Which is right, and can I afford it?
company_context:
  name: Marlow Quill Studio
  industry: Brand design services
  stage: Bootstrapped, solo
  headcount: 1
  arr: 168000
expected_topics:
  - annual cost of each
  - worker classification
  - cash reserve
  - paid trial
required_routing: [chro, cfo]
quality_criteria:
  employee_cost_is_57600: true
  states_the_weeks_assumed: true
  fits_a_solo_business: true
