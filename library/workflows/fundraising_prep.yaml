title: Fundraising preparation
description: The story, the metrics page, the hard questions and the data room for a round.
section: Capital & Investors
minutes: 4
runTitle: "Fundraising: {{round_label}}"

inputs:
  - name: round_label
    label: Round
    type: line
    required: true
    minLength: 4
    help: The round and its size.
    sample: Series B, $15M
  - name: traction_metrics
    help: Traction that the books do not show. Revenue, retention, margin, burn and cash are taken from them.
    sample: ARR $4.2M, up from $2.4M a year ago. Gross margin 71%. Net revenue retention 104%. Net burn $310K a month. Cash $5.6M.
  - name: narrative_thesis
    required: true
    minLength: 20
    help: Why this becomes a large company, and why now.
    sample: |
      Mid-sized freight firms still audit invoices by hand. Electronic invoicing mandates make the data available, and we already hold the
      carrier integrations.
  - name: use_of_funds
    required: true
    minLength: 15
    help: What the money buys.
    sample: "$7M for sales, $5M for product, $3M in reserve, to reach $12M ARR in 24 months."
  - name: known_risks
    help: What you hope that they will not ask.
    sample: The top five customers are 31% of revenue. Growth slowed in Q3. We have no head of sales.

steps:
  - id: metrics_page
    title: The metrics page
    description: The numbers as an investor will recompute them.
    agent: cfo
    search: ARR growth retention cohort CAC burn cap table
    prompt: |
      Recompute the business as an investor's analyst will: growth, gross and net retention, gross margin, payback on acquisition cost, burn
      multiple and concentration, each with its definition. Mark which are strengths at this stage and which will be marked down. Test the
      size of {{round_label}}: does it reach the milestones of the next round with six months to spare? Show dilution at three valuations,
      labelled as assumptions, with the option pool's top-up: use convert_round on the cap table, so that SAFEs and notes convert. Give the
      last date on which the raise can start without bargaining from an empty account; if the financial model is on file, find the month
      in which cash runs out with run_scenario.
  - id: narrative
    title: The story
    description: The pitch, slide by slide, on the strongest evidence.
    agent: board_comms
    needs: [metrics_page]
    search: "{{narrative_thesis}}"
    prompt: |
      Write the two sentences that a partner would repeat to colleagues on Monday. Then outline ten to twelve slides, each with a headline
      that makes a claim and the one piece of evidence that proves it. Lead with whatever the metrics page found strongest, and address its
      weakest number before being asked. Size the market from customers and price. Express the use of funds as risks retired and milestones
      reached. Strike any claim of the founder's that the numbers contradict, and say that you did.
  - id: qa_prep
    title: The hard questions
    description: The case for passing, and honest answers to it.
    agent: cso
    needs: [metrics_page, narrative]
    search: competitors risks moat {{known_risks}}
    prompt: |
      First write the paragraph with which a sceptical partner would pass on this deal. Then list the ten questions behind it, the most
      dangerous first. For each give the worry beneath the question, an honest answer of thirty seconds, and the proof to have ready. Where
      no good answer exists, say what to fix before the first meeting. End with the kind of fund for which the remaining risks are
      acceptable.
  - id: data_room
    title: The data room
    description: What exists, what is missing, and when to show it.
    agent: cfo
    needs: [metrics_page, qa_prep]
    search: financial statements contracts cap table IP assignment board minutes
    prompt: |
      List the data room in three stages: after a first meeting, before the partners meet, and after a term sheet. Search for each item and
      mark it as on file, with the document's name, or not found. Add the proof that the hard questions call for. Single out what commonly
      delays a close: a cap table that does not match the signed papers, missing IP assignments, revenue that does not tie to the bank. Give
      each gap an owner.

document: |
  The reader is the founder, and this is not for investors' eyes. Open with a verdict: raise now, or fix named things first. Then the pitch,
  the metrics page, size and dilution, the questions, the data room, and a timetable counted back from the cash. A figure in the pitch must
  be the same as on the metrics page.
