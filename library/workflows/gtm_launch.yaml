title: Launch plan
description: Positioning, messages, channels, enablement and a countdown for a launch.
section: Growth & GTM
minutes: 4
runTitle: "Launch plan: {{launch_name}}"

inputs:
  - name: launch_name
    type: line
    required: true
    minLength: 10
    help: What is launching, and when.
    sample: Carrier Payments, on 2 February 2027
  - name: target_audience
    required: true
    minLength: 20
    help: Who uses it and who pays.
    sample: Controllers at freight firms of 100 to 1,000 staff, beginning with our 212 customers.
  - name: value_proposition
    required: true
    minLength: 15
    help: What changes for them.
    sample: An audited invoice is paid in one step. Beta customers saved 12 hours a week.
  - name: competitive_context
    help: What they do today.
    sample: Most export a file to their bank. FreightLedger offers payments through a partner.
  - name: success_metrics
    required: true
    minLength: 20
    help: What success is, and by when.
    sample: "40 customers paying through us, and $300K of new pipeline, within 90 days."
  - name: constraints
    help: Budget, people and dependencies.
    sample: A budget of $45K and one marketer. The partner bank has still to approve our terms.

steps:
  - id: positioning
    title: Positioning
    description: The alternative, the difference and the first segment.
    agent: cmo
    search: positioning ideal customer {{launch_name}}
    prompt: |
      Begin with what these buyers would do if this did not exist. From that derive what only we offer, the value that follows, and the
      narrow segment that cares most, with the event that makes them look. Name the category in which the value is obvious. Judge how large
      a launch this deserves: a release note, a campaign to customers, or a company-wide event.
  - id: messaging
    title: Messages
    description: The headline, its proof and the first copy.
    agent: cmo
    needs: [positioning]
    search: customer quotes results beta brand voice
    prompt: |
      Write one headline and three supporting messages in the customer's own vocabulary, each with its proof or a note that proof is
      missing. Vary them for the user, the payer and whoever can block the purchase. Draft the announcement email and the top of the web
      page. Invent no quotation. Drop any line that a competitor could use unchanged.
  - id: channels
    title: Channels and budget
    description: The funnel, worked back from the target.
    agent: cmo
    needs: [positioning]
    search: channel performance conversion rate marketing budget
    prompt: |
      Work back from the success metrics to the reach that they need, with our own conversion rates where they are on file. Choose at most
      three channels, existing customers first if they fit, and give each its budget, expected yield and the result at which it is stopped.
      If the sums do not reach the target, say by how much. Keep part of the budget for the weeks after launch.
  - id: enablement
    title: Readiness
    description: What product, sales and support need first.
    agent: cpo
    needs: [messaging]
    search: known limitations roadmap support {{launch_name}}
    prompt: |
      Check each message against what the product will do on the day, and flag any that promises more. Define the moment at which a new user
      first gets value, and how it is measured. Give sellers a five-minute demo, qualifying questions and the limits to disclose. Give
      support the likeliest problems with their answers. List the criteria for go or no-go.
  - id: timeline
    title: The countdown
    description: Owners, the critical path and the way back.
    agent: coo
    needs: [channels, enablement]
    search: launch dependencies {{constraints}}
    prompt: |
      Schedule backwards from launch day and onwards to day 90, with one owner for each item. Mark the critical path and every dependency
      outside our control, with the last date on which the launch can move cheaply. Include the go or no-go meeting, a staged rollout, who
      may roll back and on what signal, and reviews at days 7, 30 and 90.

document: |
  This is the launch team's working brief. Open with what launches, for whom, when, the target, and whether the funnel supports that target.
  Then positioning, copy, channels, readiness and the countdown. Remove from the copy any claim that the readiness check flagged.
