title: Investor update
description: "The monthly email to investors: the same metrics every time, the bad news, and asks that they can act on."
section: Capital & Investors
minutes: 2
series: true
runTitle: "Investor update: {{month_label}}"

inputs:
  - name: month_label
    label: Month
    type: line
    required: true
    minLength: 3
    help: The month that you are reporting.
    sample: September 2026
  - name: highlights
    required: true
    minLength: 20
    help: What went well.
    sample: Signed our largest customer, at $180K a year. Onboarding now takes 28 days, down from 45.
  - name: lowlights
    required: true
    minLength: 15
    help: What did not, and what you are doing about it.
    sample: Two deals worth $260K slipped at security review. The SOC 2 audit is booked for November.
  - name: metrics
    label: Numbers that the books lack
    help: Leave it empty if your books are in Cabinet. Otherwise give revenue, customers, burn and cash, with last month's.
    sample: MRR $350K (August $338K). 212 customers (209). Net burn $310K ($295K). Cash $5.6M. 34 people.
  - name: asks
    help: The help that you want.
    sample: Introductions to finance chiefs at logistics firms. Candidates for head of sales.
  - name: outlook
    help: What you expect next month.
    sample: Close one of the slipped deals and reach $365K MRR.

steps:
  - id: metrics_block
    title: The metrics
    description: One table, comparable with earlier updates.
    agent: cfo
    search: investor update MRR burn cash runway {{month_label}}
    prompt: |
      Build the table that investors will set beside last month's: at most eight rows, with this month, last month and the change. Take
      the figures from read_numbers for {{month_label}} and the month before (mrr, revenue, customers, gross_margin, net_burn, cash,
      runway, and bridge and tie_out), and use the input metrics only for what the books lack. If there is a last edition, keep its rows
      and their order, since a metric that vanishes is read as bad news. Keep recurring revenue apart from bookings, pilots and one-off
      fees. Always show cash, net burn and runway. Show one chart, such as revenue's from read_numbers. Explain only
      the two movements that a careful reader would ask about. Apart from that, list what does not tie out, and any restated month.
  - id: narrative
    title: The letter
    description: Highlights, lowlights and asks that agree with the table.
    agent: board_comms
    needs: [metrics_block]
    search: last investor update goals promised
    prompt: |
      Write the founder's email in under 400 words, with a subject line that carries the main number. Claim nothing that the table does not
      bear out. Give each lowlight its cause, the response and the date by which you will know. Say how each promise of the last edition turned
      out, if there is one. Turn each ask into something that can be done by forwarding one message: name the role, the kind of
      company and the reason. Assume that the email will be forwarded, so leave out customers' names and deal terms unless they are public.

document: |
  This is read on a phone in two minutes. The title is the mail's subject, and the first paragraph is the mail's text, so make it a
  summary of three sentences that stands alone. Then: the table of numbers and its chart, highlights, lowlights, asks, and "Next month"
  with what is promised. Stay under 550 words. If runway is under twelve months, the summary says so and says what is being done. If a
  figure that was reported before has been restated, say so under the table. What does not tie out is a note for the author.
