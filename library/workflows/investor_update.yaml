title: Investor update
description: "The monthly email to investors: the same metrics every time, the bad news, and asks that they can act on."
section: Capital & Investors
minutes: 2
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
    required: true
    minLength: 20
    help: Revenue, customers, burn and cash, with last month beside them.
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
      Build the table that investors will set beside last month's: at most eight rows, with this month, last month and the change. If an
      earlier update is on file, keep its rows and definitions, since a metric that vanishes is read as bad news. Keep recurring revenue
      apart from bookings, pilots and one-off fees. Always show cash, net burn and runway, taking runway from the average burn of three
      months where you have them. Explain only the two movements that a careful reader would ask about.
  - id: narrative
    title: The letter
    description: Highlights, lowlights and asks that agree with the table.
    agent: board_comms
    needs: [metrics_block]
    search: last investor update goals promised
    prompt: |
      Write the founder's email in under 400 words, with a subject line that carries the main number. Claim nothing that the table does not
      bear out. Give each lowlight its cause, the response and the date by which you will know. Say how last month's stated goals turned
      out, if they are on record. Turn each ask into something that can be done by forwarding one message: name the role, the kind of
      company and the reason. Assume that the email will be forwarded, so leave out customers' names and deal terms unless they are public.

document: |
  This is an email that will be read on a phone in two minutes. Order: the subject line as the title, a summary of three lines, the metrics
  table, highlights, lowlights, asks, next month. Stay under 550 words. If runway is under twelve months, the summary says so and says what
  is being done.
