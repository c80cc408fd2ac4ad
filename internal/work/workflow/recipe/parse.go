package recipe

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/work/workflow/graph"
)

// MaxSteps is the most steps that a run may have.
const MaxSteps = 200

var (
	validName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	yamlLine   = regexp.MustCompile(`(?:line |\bL)(\d+)`)
	validLimit = regexp.MustCompile(`(?i)^(\d{1,5})\s*(s|m|h|d)(?:ec|econd|in|inute|our|ay)?s?$`)
)

type parser struct {
	reader
	Recipe
	knows func(agent string) bool
	later []func() // checks that need the whole file
}

// Parse reads a workflow file. An error names the file and the line of the first mistake.
func Parse(file, name, text string, knows func(agent string) bool) (Recipe, error) {
	p := &parser{reader: reader{file: file}, knows: knows, Recipe: Recipe{Name: name, Title: label(name), Section: "Operating Cadence"}}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		line := 1
		if found := yamlLine.FindAllStringSubmatch(err.Error(), -1); found != nil {
			line, _ = strconv.Atoi(found[len(found)-1][1])
		}
		p.fail(line, "this is not valid YAML (%v). Check the indentation, and put text that holds a colon in quotes.", err)
		return Recipe{}, p.err
	}
	document := Step{ID: AssembleStep, Kind: Assemble, Title: "Write the document", Agent: agent.Executive,
		Description: "The Executive reconciles the parts into one document, whose figures are then checked."}
	for _, top := range root.Content {
		p.fields(top, fields{
			"title": p.text(&p.Title), "description": p.text(&p.Description), "section": p.oneOf(&p.Section, Sections()...),
			"minutes": p.count(&p.Minutes), "runTitle": p.template(&p.RunTitle, p.hasInput), "ownerOnly": p.flag(&p.OwnerOnly),
			"series": p.flag(&p.Series), "inputs": p.items(p.input), "steps": p.items(p.step),
			"document": func(n *yaml.Node) { p.document(n, &document) },
		})
	}
	if len(p.Steps) == 0 || len(p.Steps) > MaxSteps {
		p.fail(1, "a workflow needs from 1 to %d steps, listed under \"steps:\".", MaxSteps)
		return Recipe{}, p.err
	}
	p.Steps = append(p.Steps, document)
	for _, check := range p.later {
		check()
	}
	if p.err == nil {
		p.connect()
	}
	p.Minutes = cmp.Or(p.Minutes, len(p.Steps))
	return p.Recipe, p.err
}

func label(name string) string {
	words := strings.NewReplacer("_", " ", "-", " ").Replace(name)
	return strings.ToUpper(words[:min(1, len(words))]) + words[min(1, len(words)):]
}

func (p *parser) hasInput(name string) bool {
	return slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Name == name })
}

func (p *parser) position(id string) int {
	return slices.IndexFunc(p.Steps, func(s Step) bool { return s.ID == id })
}

func (p *parser) hasStep(id string) bool { return p.position(id) >= 0 }

// refer checks, once the whole file is read, that a name stands for something.
func (p *parser) refer(line int, what, name string, exists func(string) bool) {
	p.later = append(p.later, func() {
		if !exists(name) {
			p.fail(line, "there is no %s named %q. Check its spelling.", what, name)
		}
	})
}

func (p *parser) reference(into *string, what string, exists func(string) bool) func(*yaml.Node) {
	return func(n *yaml.Node) {
		p.text(into)(n)
		p.refer(n.Line, what, *into, exists)
	}
}

func (p *parser) template(into *string, exists func(string) bool) func(*yaml.Node) {
	return func(n *yaml.Node) {
		p.text(into)(n)
		for _, at := range mark.FindAllStringSubmatchIndex(n.Value, -1) {
			line := n.Line
			if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
				line += 1 + strings.Count(n.Value[:at[0]], "\n")
			}
			p.refer(line, "value", n.Value[at[2]:at[3]], exists)
		}
	}
}

func (p *parser) limit(into *time.Duration) func(*yaml.Node) {
	return func(n *yaml.Node) {
		found := validLimit.FindStringSubmatch(n.Value)
		if found == nil {
			p.fail(n.Line, "write a time limit as a number and s, m, h or d, such as 10m.")
			return
		}
		count, _ := strconv.Atoi(found[1])
		*into = time.Duration(count) * map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[strings.ToLower(found[2])]
	}
}

func (p *parser) input(n *yaml.Node) {
	in := Input{Type: "text"}
	p.fields(n, fields{
		"name": p.text(&in.Name), "label": p.text(&in.Label), "help": p.text(&in.Help), "sample": p.text(&in.Sample),
		"type": p.oneOf(&in.Type, "text", "line", "number", "date", "choice"), "choices": p.list(&in.Choices),
		"required": p.flag(&in.Required), "minLength": p.count(&in.MinLength),
	})
	in.Label = cmp.Or(in.Label, label(in.Name))
	switch _, err := in.accept(in.Sample); {
	case !validName.MatchString(in.Name):
		p.fail(n.Line, "an input needs a name of letters, digits and _.")
	case p.hasInput(in.Name):
		p.fail(n.Line, "there are two inputs named %q. Rename one.", in.Name)
	case (in.Type == "choice") != (len(in.Choices) > 0):
		p.fail(n.Line, "\"type: choice\" and \"choices\" go together.")
	case in.Sample != "" && err != nil:
		p.fail(n.Line, "the sample of %s would be refused: %v.", in.Name, err)
	}
	p.Inputs = append(p.Inputs, in)
}

// turnFields are the keys of a step that an agent does.
func (p *parser) turnFields(s *Step) fields {
	return fields{
		"title": p.text(&s.Title), "description": p.text(&s.Description), "agent": p.reference(&s.Agent, "agent", p.knows),
		"tier": p.oneOf(&s.Tier, "fast", "default", "deep"), "timeout": p.limit(&s.Timeout),
		"prompt": p.template(&s.Prompt, p.hasInput), "search": p.template(&s.Search, p.hasInput),
	}
}

func (p *parser) document(n *yaml.Node, s *Step) {
	if n.Kind == yaml.ScalarNode {
		p.template(&s.Prompt, p.hasInput)(n)
		return
	}
	known := p.turnFields(s)
	known["layout"] = p.template(&s.Layout, p.hasStep)
	p.fields(n, known)
}

func (p *parser) step(n *yaml.Node) {
	s := Step{Kind: Work, Agent: agent.Executive, Agents: map[string]string{}, line: n.Line}
	var question, records string
	known := p.turnFields(&s)
	known["id"], known["when"] = p.text(&s.ID), p.reference(&s.When, "input", p.hasInput)
	known["signOff"], known["records"] = p.template(&question, p.hasInput), p.oneOf(&records, RecordKinds()...)
	known["agentBy"] = p.reference(&s.AgentBy, "input", p.hasInput)
	known["agents"] = func(n *yaml.Node) {
		p.pairs(n, func(word, who *yaml.Node) {
			s.Agents[word.Value] = who.Value
			p.refer(who.Line, "agent", who.Value, p.knows)
		})
	}
	known["needs"] = func(n *yaml.Node) {
		p.list(&s.Needs)(n)
		for _, id := range s.Needs {
			p.refer(n.Line, "step", id, p.hasStep)
		}
	}
	p.fields(n, known)
	switch {
	case !validName.MatchString(s.ID):
		p.fail(n.Line, "a step needs an id of letters, digits and _.")
	case s.ID == ContextStep || s.ID == AssembleStep:
		p.fail(n.Line, "Cabinet adds the step %q itself. Choose another id; the final document is described under \"document:\".", s.ID)
	case p.hasStep(s.ID):
		p.fail(n.Line, "there are two steps with the id %q. Rename one.", s.ID)
	case len(slices.DeleteFunc([]string{s.Prompt, question, records}, func(text string) bool { return text == "" })) != 1:
		p.fail(n.Line, "the step %q needs exactly one of prompt, signOff and records.", s.ID)
	case question != "":
		s.Kind, s.Prompt = SignOff, question
	case records != "":
		s.Kind, s.Prompt = Records, records
	}
	s.Title = cmp.Or(s.Title, label(s.ID))
	p.Steps = append(p.Steps, s)
}

// connect makes the document need every step that does not wait for it, refuses a cycle, and adds the context step.
func (p *parser) connect() {
	after := map[string]bool{AssembleStep: true}
	for range p.Steps {
		for _, s := range p.Steps {
			after[s.ID] = after[s.ID] || slices.ContainsFunc(s.Needs, func(id string) bool { return after[id] })
		}
	}
	document, later := p.Steps[len(p.Steps)-1], []Step{}
	p.Steps = slices.DeleteFunc(p.Steps[:len(p.Steps)-1], func(s Step) bool {
		if after[s.ID] {
			later = append(later, s)
		} else {
			document.Needs = append(document.Needs, s.ID)
		}
		return after[s.ID]
	})
	p.Steps = append(append(p.Steps, document), later...)
	nodes := make(graph.Graph, len(p.Steps))
	for i, s := range p.Steps {
		nodes[i] = &graph.Node{ID: int64(i + 1)}
		for _, id := range s.Needs {
			nodes[i].Needs = append(nodes[i].Needs, int64(p.position(id)+1))
		}
	}
	if cycle := nodes.Cycle(); cycle != nil {
		ids := phrase.List(cycle, " needs ", func(id int64) string { return p.Steps[id-1].ID })
		p.fail(p.Steps[cycle[0]-1].line, "these steps would wait for each other for ever: %s. Remove one from its \"needs\".", ids)
	}
	if !slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Required }) {
		return
	}
	for i, s := range p.Steps {
		if len(s.Needs) == 0 {
			p.Steps[i].Needs = []string{ContextStep}
		}
	}
	p.Steps = slices.Insert(p.Steps, 0, Step{ID: ContextStep, Kind: Context, Title: "Set out the inputs", Description: "Every later step reads them."})
}
