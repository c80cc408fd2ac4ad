title: Crisis response
description: "The first hours of an incident: severity, legal duties, statements and who does what."
section: Risk, Legal & Crisis
minutes: 4
runTitle: "Crisis response: {{incident_summary}}"

inputs:
  - name: incident_summary
    required: true
    minLength: 30
    help: What happened, when you learned of it, and what has been done.
    sample: |
      A storage bucket of customer invoices was publicly readable. A researcher told us at 09:10 UTC today, and we closed it at 09:40.
  - name: audiences
    required: true
    minLength: 20
    help: Who is affected or will ask.
    sample: "38 affected customers in the US and Germany, other customers, staff, the board and the trade press."
  - name: known_vs_unknown
    label: Known and unknown
    help: What is confirmed and what is not.
    sample: "Known: it was open for 11 days, and the invoices hold names and bank details. Unknown: whether anyone else downloaded them."

steps:
  - id: severity
    title: Facts and severity
    description: What is confirmed, who is harmed, and whether it continues.
    agent: coo
    search: incident response plan severity
    prompt: |
      Sort every statement into confirmed, suspected and unknown, with times. Say whether harm is continuing and what stops it; people's
      safety comes before all else. Rate the severity on the worst plausible case, by the company's own scale if it has one, and name the
      finding that would raise or lower it. Be brief: others are waiting for this.
  - id: legal_frame
    title: Duties and deadlines
    description: Who must be told by when, and what not to say.
    agent: gc
    needs: [severity]
    search: notification breach incident clause insurance liability
    prompt: |
      List each duty to notify that may apply, under law, customers' contracts and insurance, with what starts its clock, the deadline, and
      whether we owe it to a regulator or to the customer. Read the contracts on file and quote their periods. Mark what outside counsel
      must confirm today. Say what to preserve, and how to run the inquiry under privilege where that exists. Give the wording to avoid,
      without using the law as a reason to mislead or to withhold an apology.
  - id: messages
    title: The statements
    description: One set of facts, worded for each audience.
    agent: board_comms
    needs: [severity, legal_frame]
    search: customer communication spokesperson
    prompt: |
      Draft a holding statement that can go out now, then a message for each audience, those harmed first. Each says what happened, what it
      means for the reader, what they should do, what we are doing and when they will next hear. Use confirmed facts only, the same in all,
      and expect the internal one to leak. Never offer an absence of evidence as reassurance. Leave bracketed blanks for what is unknown.
      Add answers to the five hardest questions.
  - id: ops
    title: The first 72 hours
    description: Roles, order of contact and checkpoints.
    agent: coo
    needs: [severity, legal_frame]
    search: on-call escalation contacts business continuity
    prompt: |
      Assign one incident lead, one spokesperson and one keeper of the log, with deputies. List actions for the next hour, four hours, day
      and three days, placing every legal deadline on that clock. Give the order in which audiences are told, who approves a statement, how
      questions are routed, which scheduled marketing to pause, and the conditions for standing down.
  - id: postmortem
    title: Afterwards
    description: The review, and the account that you will owe.
    agent: board_comms
    needs: [messages, ops]
    search: postmortem
    prompt: |
      List every promise that the statements make, with an owner and a date. Outline the blameless review: the questions about cause,
      detection and response that it must answer, without guessing at the answers. Sketch the follow-up to those affected and to the board,
      and what evidence of change would earn back trust.

document: |
  The reader is under pressure and has two minutes. The first screen holds the severity, the next three actions and the nearest deadline.
  Then the facts, the statements ready to copy, the clock, the legal duties and the follow-up. Use short sentences. Mark each statement as a
  draft for counsel to clear, and make sure that none asserts something listed as unknown.
