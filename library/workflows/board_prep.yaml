title: Board pack
description: The pre-read for a board meeting, with the numbers, the deep dives and the resolutions to be voted on.
section: Board
minutes: 4
series: true
runTitle: "Board pack: {{quarter_label}}"

inputs:
  - name: quarter_label
    label: Quarter
    type: line
    required: true
    help: The period that the meeting covers.
    sample: Q3 2026
  - name: meeting_date
    type: line
    required: true
    help: When the board meets.
    sample: 22 October 2026
  - name: headline_metrics
    label: Numbers that the books lack
    help: Leave it empty if your books are in Cabinet. Otherwise give revenue, margin, burn and cash, each with its plan.
    sample: |
      ARR $4.2M against a plan of $4.6M, up from $3.8M in Q2.
      Gross margin 71% (plan 72%). Net revenue retention 104%, down from 109%.
      Net burn $310K a month (plan $290K). Cash $5.6M at 30 September.
  - name: wins
    required: true
    minLength: 10
    help: What went well and matters beyond this quarter.
    sample: Signed our largest customer, at $180K a year. Cut onboarding from 45 days to 28. Hired a head of engineering.
  - name: challenges
    required: true
    minLength: 10
    help: What went badly, and what you know about why.
    sample: Two deals worth $260K slipped at security review. Small customers are leaving faster. Two of five sales reps are under half of quota.
  - name: deep_dive_topic_1
    label: First deep dive
    required: true
    minLength: 10
    help: The question on which you most want the board's thinking.
    sample: Should we stop selling to customers with fewer than 20 seats?
  - name: deep_dive_topic_2
    label: Second deep dive
    help: Another question, if there is time for two.
    sample: Do we raise a Series B in the spring, or cut burn and wait a year?
  - name: decisions_needed
    help: Anything that the board must approve.
    sample: Approve option grants of 120,000 shares, and a $1.5M credit line.

steps:
  - id: business_update
    title: The quarter in numbers
    description: Results against plan, their causes, and runway.
    agent: cfo
    search: "{{quarter_label}} revenue plan budget actual burn cash runway margin"
    prompt: |
      Report {{quarter_label}} as a director would want to audit it. Start with read_numbers for the quarter and the one before: revenue,
      gross_margin, operating_expenses, net_income, net_burn, cash, runway, mrr, net_retention and customers, then variances, bridge and
      tie_out. Use headline_metrics only for what the books lack. Give one scorecard of actual, budget, variance and prior quarter, with
      the rows of the last pack if there is one; flag any definition that has changed. Split each material variance into timing, which will
      come back, and performance, which will not. Give runway at the present burn, and say whether the year's forecast still stands.
      Show up to two charts, such as revenue and the MRR bridge from read_numbers, or the costs that moved from a file's table.
      Apart from the report, list what does not tie out and any month that is partial or restated.
  - id: deep_dive_1
    title: First deep dive
    description: The main question, with options and a recommendation.
    agent: cso
    needs: [business_update]
    search: "{{deep_dive_topic_1}}"
    prompt: |
      Prepare thirty minutes of board discussion on: {{deep_dive_topic_1}}
      Say why it has to be settled now. Compare two or three real options, carrying on as we are among them, by their effect on the finance
      part's figures and by how hard each is to undo. Recommend one and give the best case against it. Check whether it reverses an earlier
      decision. End with two questions on which directors know more than management does.
  - id: deep_dive_2
    title: Second deep dive
    description: The other question, in the light of the first.
    agent: cso
    when: deep_dive_topic_2
    needs: [business_update, deep_dive_1]
    search: "{{deep_dive_topic_2}}"
    prompt: |
      Prepare a shorter discussion on: {{deep_dive_topic_2}}
      Give the options, a recommendation and the evidence that would change it. Both deep dives draw on the same cash and people, so say
      whether the two recommendations can be carried out together, and which gives way if they cannot.
  - id: decisions
    title: Resolutions
    description: What the board is asked to approve, ready for the minutes.
    agent: board_comms
    when: decisions_needed
    needs: [business_update]
    search: "{{decisions_needed}} board consent approval"
    prompt: |
      For each matter under decisions_needed, draft a resolution that could be minuted as it stands, with blanks for terms that you were not
      given. Under it, give the reason, the cost in cash or dilution, and what happens if the vote is put off. Note any director who may have
      an interest, any investor consent that the documents require, and the papers that counsel must attach.
  - id: exec_summary
    title: The CEO's letter
    description: One page for the director who reads nothing else.
    agent: board_comms
    needs: [business_update, deep_dive_1, deep_dive_2, decisions]
    search: previous board meeting commitments action items
    prompt: |
      Write the CEO's opening page, in the first person and with no salutation. Give the verdict on the quarter in the first sentence, and the worst news before the
      best. Account for each promise of the last pack, or of the last meeting if that is on record. Close with what is wanted from the board on
      {{meeting_date}}. Apart from the letter, list what a director should hear by phone before reading it.

document: |
  The readers are directors, who will give this twenty minutes before the meeting on {{meeting_date}}. Title it with the company, "board
  pack" and the quarter. Order: the CEO's letter, with no salutation; the agenda, in order and without timings; the scorecard with its charts and commentary;
  wins and challenges; each deep dive; resolutions, if any; and "Commitments for next quarter", each with an owner and a date.
  Each section also becomes a slide, so give it a heading that states its conclusion, and keep paragraphs short. Cite once for each
  sentence or table row. Every figure in the letter must match the scorecard. A difference in the books that could change a director's
  view belongs in the commentary. The calls to make beforehand, and the smaller differences, are notes for the author.
