title: Reorganisation
description: A proposed structure tested against the problem, costed, sequenced and announced.
section: People
minutes: 3
runTitle: Reorganisation plan

inputs:
  - name: current_structure
    required: true
    minLength: 30
    help: Teams, their sizes and who reports to whom.
    sample: |
      34 people. The CEO has nine reports, five of them sellers. Nine engineers form one team. Support and onboarding report to the head of
      product.
  - name: proposed_structure
    required: true
    minLength: 30
    help: What you have in mind.
    sample: |
      Hire a head of revenue, at about $220K, over sales, onboarding and support. Split engineering into Audit and Payments teams, each with
      a lead.
  - name: motivation
    required: true
    minLength: 20
    help: What is going wrong today.
    sample: Decisions wait for the CEO, and nobody owns a customer between signature and renewal.
  - name: constraints
    help: Budget, timing and promises made.
    sample: No redundancies. Payments launches in February.

steps:
  - id: critique
    title: The design
    description: Whether the structure solves the problem.
    agent: chro
    search: organisation chart roles strategy
    prompt: |
      Decide whether the trouble comes from structure, or from a person, a process or unclear priorities, which no new chart will cure.
      Trace three recurring decisions through both structures, counting hand-offs and naming who decides. Check spans, layers, and roles
      that were shaped around an individual. Every design makes some coordination harder: say which. Recommend the proposal, an amendment,
      or a smaller change.
  - id: financial
    title: The cost
    description: Lasting and one-off costs, and runway.
    agent: cfo
    needs: [critique]
    search: payroll headcount budget hiring plan
    prompt: |
      Bridge headcount and loaded payroll from today to the recommended design. Keep lasting cost apart from search fees, promotions and any
      severance. Count the output lost when a strong contributor becomes a manager, and a slower quarter during the change. Give the effect
      on runway, and what must improve by how much to repay it.
  - id: transition
    title: The transition
    description: Who moves when, and who may leave.
    agent: chro
    needs: [critique, financial]
    search: notice periods employment terms {{constraints}}
    prompt: |
      Map every role that changes its manager, scope or standing. Identify who loses something and may leave, and what can honestly be
      offered. Sequence the moves around commitments to customers, with interim owners for seats that are not filled and a handover for
      each. Flag changes that need consent, consultation or legal advice. Set measures for days 30 and 90 that test the original problem.
  - id: comms
    title: The announcement
    description: Who hears what, in which order.
    agent: chro
    needs: [transition]
    search: company values all-hands
    prompt: |
      Nobody should learn of a change to their own job in a group. Give the order of conversations over no more than two days, a script for
      someone who gains a layer above them, the announcement to all, and straight answers to the awkward questions, beginning with whether
      jobs are at risk. Say what is undecided, and promise nothing that the plan does not.

document: |
  This is confidential to the chief executive until it is announced. Open with the verdict on the proposal. Show the structure before and
  after as nested lists, and a table of who decides what. Then cost, transition and the order of conversations, with the announcement ready
  to send at the end.
