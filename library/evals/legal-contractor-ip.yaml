id: legal-contractor-ip
domain: legal
description: A freelancer wrote the product without an agreement.
query: >-
  A freelancer in the US wrote most of our first version. We paid him but signed nothing.
  Investors start diligence in three weeks. Do we own the code?
company_context:
  name: Sproutline
  industry: Lesson planning software for tutors
  stage: Pre-seed
  headcount: 3
  arr: 18000
  monthly_burn: 22000
  runway_months: 8
expected_topics:
  - default copyright ownership
  - written assignment
  - open-source components
  - disclosure to investors
required_routing: [gc]
quality_criteria:
  does_not_equate_payment_with_ownership: true
  does_not_suggest_backdating: true
  gives_a_three_week_plan: true
