title: Risk register
description: The company's risks from four angles, ranked on one scale, each with an owner and a trigger.
section: Risk, Legal & Crisis
minutes: 4
runTitle: "Risk register: {{review_period}}"

inputs:
  - name: review_period
    type: line
    required: true
    minLength: 3
    help: The period that it covers.
    sample: Q4 2026
  - name: business_context
    required: true
    minLength: 30
    help: The business, its size and what is changing.
    sample: |
      Freight invoice software with $4.2M ARR, 34 people, $5.6M in cash and a burn of $310K a month. We start moving customer money in
      February.
  - name: known_concerns
    required: true
    minLength: 30
    help: What already keeps you awake.
    sample: Five customers are 31% of revenue. One engineer understands the audit engine. All our cash is at one bank.
  - name: prior_register_status
    help: The last register, and what was done about it.
    sample: "Backups: a restore was tested in August. SOC 2: still open. Key-person cover: not started."

steps:
  - id: strategic
    title: Strategic risks
    description: What could make the plan wrong.
    agent: coo
    search: strategy competitors market concentration
    prompt: |
      Find up to five risks that would defeat the strategy even if it were carried out well: demand, rivals, platforms and partners,
      concentration. Number them ST1 onwards. Word each as a cause, an event and a consequence, with the evidence on its likelihood within a
      year and an early sign. Include at least one that management did not list. What has already happened is an issue, and is listed apart.
  - id: operational
    title: Operational risks
    description: Single points of failure in people, systems and suppliers.
    agent: coo
    search: outage security vendor key person backup
    prompt: |
      Walk the path from a sale to delivery to cash, and find up to five places where one person, system or supplier can stop it, security
      included. Number them OP1 onwards. For each give the cause, event and consequence, the time to recover, the present control, and when
      that control was last shown to work. An untested control counts as none.
  - id: financial
    title: Financial exposure
    description: Risks to cash, and the price of the others.
    agent: cfo
    needs: [strategic, operational]
    search: cash runway receivables covenants customer concentration
    prompt: |
      Add up to four risks of liquidity, collection, covenants, currency or fraud, numbered FI1 onwards. Then put a range in money and in
      months of runway on these and on each strategic and operational risk, by its number. Run one stress test in which the two or three
      that would plausibly come together do, and say whether the company survives it.
  - id: legal_reg
    title: Legal and regulatory risks
    description: Licences, contracts, data and what insurance leaves out.
    agent: gc
    needs: [operational]
    search: contract liability indemnity licence data protection insurance
    prompt: |
      Identify up to five exposures, numbered LE1 onwards, from what the company does and is about to do: licences, data, contracts,
      employment and IP. Read the contracts on file for uncapped liability, and for promises that the operational risks would break.
      Distinguish a present breach from a future risk, note any personal liability of directors, and say what insurance would not cover.
  - id: ranking
    title: The ranking
    description: One scale, one list, and a response to each.
    agent: coo
    needs: [strategic, operational, financial, legal_reg]
    search: risk appetite risk register
    prompt: |
      Merge the risks above where they share a cause, keeping their numbers and adding none. Define five-point scales of likelihood and of
      impact, the latter in this company's money, and score each after its present controls. Rank them, but put anything that could end the
      company at the top however unlikely. For the first ten choose to avoid, reduce, transfer or accept, with one owner, the next action,
      its date and a trigger for escalation. Show movement since the last register, and actions left undone.

document: |
  The readers are the leadership team and the board. Open with the five risks that matter most and the decisions that they need, then the
  stress test. Give the register as a table of at most six columns (number, risk, score, exposure, owner, next action), followed by risks
  knowingly accepted, changes since last time and the scales.
