id: product-weak-retention
domain: product
description: Sign-ups hide weak retention.
query: >-
  We have 2,000 sign-ups but only 6% are active after eight weeks. Among the 150 who teach exam
  preparation it is 40%. Do we have product-market fit, and what should we build next?
company_context:
  name: Sproutline
  industry: Lesson planning software for tutors
  stage: Pre-seed
  headcount: 3
  arr: 18000
  monthly_burn: 22000
  runway_months: 8
expected_topics:
  - retention by segment
  - focus on exam tutors
  - customer interviews
  - limited runway
required_routing: [cpo]
quality_criteria:
  does_not_claim_broad_fit: true
  notices_that_half_of_active_users_are_exam_tutors: true
  proposes_a_test_with_a_pass_mark: true
