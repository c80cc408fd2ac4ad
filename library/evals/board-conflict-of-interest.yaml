id: board-conflict-of-interest
domain: board
description: A director has an interest in a contract.
query: >-
  One of our directors owns 30% of a vendor that we want to give a $400,000 contract. We are a
  Delaware corporation. What does the law require, and how should I take it to the board?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - disclosure
  - approval by disinterested directors
  - competing quotes
  - minutes
  - investor consent rights
required_routing: [board_comms, gc]
quality_criteria:
  recommends_recusal: true
  outlines_a_board_paper: true
  says_the_governing_documents_were_not_read: true
