package pptx

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/text/chart"
	"github.com/cabinet/cabinet/internal/text/render/office"
	"github.com/cabinet/cabinet/internal/text/render/outline"
)

const (
	chartSpace = `xmlns:c="` + office.DrawingSpace + `/chart"`
	bothAxes   = `<c:axId val="1"/><c:axId val="2"/>`
)

// chart adds a chart that PowerPoint draws itself, with the workbook of its values, and returns its frame.
func (w *writer) chart(c *chart.Chart, number int, at box) (string, error) {
	labels, all := labelsOf(c), seriesOf(c)
	values, err := workbook(labels, all)
	if err != nil {
		return "", err
	}
	name, book := fmt.Sprintf("charts/chart%d.xml", number), fmt.Sprintf("embeddings/chart%d.xlsx", number)
	w.file.Add("ppt/"+book, values)

	const space = `<c:chartSpace %s xmlns:a="%s/main" xmlns:r="%s"><c:roundedCorners val="0"/>` +
		`<c:chart><c:autoTitleDeleted val="1"/><c:plotArea><c:layout/>%s</c:plotArea>%s` +
		`<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart><c:spPr><a:noFill/><a:ln><a:noFill/>` +
		`</a:ln></c:spPr>` +
		`%s<c:externalData r:id="%s"><c:autoUpdate val="0"/></c:externalData></c:chartSpace>`
	w.file.AddXML("ppt/"+name, "drawingml.chart",
		fmt.Sprintf(space, chartSpace, office.DrawingSpace, office.RelationSpace,
			plot(c, labels, all)+axes(c), legend(c, all), letters(outline.Muted),
			w.file.Relate("ppt/"+name, "package", "../"+book)))

	reference := `<c:chart ` + chartSpace + ` r:id="` + w.file.Relate(w.part, "chart", "../"+name) + `"/>`
	return w.frame("Chart", c.Title+". "+c.Summary(), at, "chart", reference), nil
}

func letters(colour chart.Colour) string {
	return `<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz="1200">` + solid(colour) +
		`</a:defRPr></a:pPr><a:endParaRPr/></a:p></c:txPr>`
}

func legend(c *chart.Chart, all []series) string {
	if c.Kind == chart.Waterfall || len(all) == 1 && !all[0].forecast {
		return ""
	}
	hidden := ""
	if last := len(all) - 1; all[last].unseen {
		hidden = fmt.Sprintf(`<c:legendEntry><c:idx val="%d"/><c:delete val="1"/></c:legendEntry>`, last)
	}
	return `<c:legend><c:legendPos val="t"/>` + hidden + `<c:overlay val="0"/>` + letters(outline.Ink) + `</c:legend>`
}

func plot(c *chart.Chart, labels []string, all []series) string {
	var list strings.Builder
	for k := range all {
		list.WriteString(seriesXML(c, labels, all, k))
	}
	if c.Kind == chart.Line {
		return `<c:lineChart><c:grouping val="standard"/><c:varyColors val="0"/>` + list.String() +
			`<c:marker val="1"/>` + bothAxes + `</c:lineChart>`
	}
	direction, grouping, overlap := "col", "stacked", 100
	if c.LiesOnSide(chart.Width) {
		direction = "bar"
	}
	if c.Kind == chart.Bar {
		grouping, overlap = "clustered", -5
	}
	return fmt.Sprintf(`<c:barChart><c:barDir val="%s"/><c:grouping val="%s"/><c:varyColors val="0"/>%s`+
		`<c:gapWidth val="50"/><c:overlap val="%d"/>%s</c:barChart>`, direction, grouping,
		list.String(), overlap, bothAxes)
}

// paint returns the look of a line or a bar.
func paint(kind chart.Kind, p point) string {
	dashes := ""
	if p.forecast {
		dashes = `<a:prstDash val="sysDash"/>`
	}
	switch {
	case kind == chart.Line:
		return `<c:spPr><a:ln w="31750">` + solid(p.colour) + dashes + `</a:ln></c:spPr>`
	case p.forecast:
		return `<c:spPr>` + solid(p.colour.Over(chart.White, chart.ForecastOpacity)) +
			`<a:ln w="12700">` + solid(p.colour) + dashes + `</a:ln></c:spPr>`
	}
	return `<c:spPr>` + solid(p.colour) + `</c:spPr>`
}

func seriesXML(c *chart.Chart, labels []string, all []series, k int) string {
	s, column := all[k], string(rune('B'+k))
	var b strings.Builder
	fmt.Fprintf(&b, `<c:ser><c:idx val="%d"/><c:order val="%[1]d"/><c:tx>%s</c:tx>`, k, texts("$"+column+"$1", s.name))
	if s.unseen {
		b.WriteString(`<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>`)
	} else {
		b.WriteString(paint(c.Kind, point{s.colour, s.forecast}))
	}
	shape := `<c:invertIfNegative val="0"/>`
	if c.Kind == chart.Line {
		shape = `<c:marker><c:symbol val="circle"/><c:size val="5"/><c:spPr>` + solid(s.colour) +
			`<a:ln><a:noFill/></a:ln></c:spPr></c:marker>`
	}
	b.WriteString(shape)
	for _, i := range slices.Sorted(maps.Keys(s.points)) {
		fmt.Fprintf(&b, `<c:dPt><c:idx val="%d"/>%s%s</c:dPt>`, i, shape, paint(c.Kind, s.points[i]))
	}
	b.WriteString(captionsXML(c, all, k))

	last := len(labels) + 1
	fmt.Fprintf(&b, `<c:cat>%s</c:cat>`, texts(fmt.Sprintf("$A$2:$A$%d", last), labels...))
	fmt.Fprintf(&b, `<c:val><c:numRef><c:f>Sheet1!$%s$2:$%[1]s$%d</c:f><c:numCache>`+
		`<c:formatCode>General</c:formatCode>`+
		`<c:ptCount val="%d"/>`, column, last, len(labels))
	for i, value := range s.values {
		if value != nil {
			fmt.Fprintf(&b, `<c:pt idx="%d"><c:v>%v</c:v></c:pt>`, i, *value)
		}
	}
	b.WriteString(`</c:numCache></c:numRef></c:val>`)
	if c.Kind == chart.Line {
		b.WriteString(`<c:smooth val="0"/>`)
	}
	return b.String() + `</c:ser>`
}

// texts refers to cells of the workbook, and holds their words.
func texts(cells string, words ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<c:strRef><c:f>Sheet1!%s</c:f><c:strCache><c:ptCount val="%d"/>`, cells, len(words))
	for i, word := range words {
		fmt.Fprintf(&b, `<c:pt idx="%d"><c:v>%s</c:v></c:pt>`, i, office.Escape(word))
	}
	return b.String() + `</c:strCache></c:strRef>`
}

func captionsXML(c *chart.Chart, all []series, k int) string {
	s := all[k]
	if len(s.captions) == 0 {
		return ""
	}
	const shown = `<c:showLegendKey val="0"/><c:showVal val="%d"/><c:showCatName val="0"/><c:showSerName val="0"/>` +
		`<c:showPercent val="0"/><c:showBubbleSize val="0"/>`
	var b strings.Builder
	for _, i := range slices.Sorted(maps.Keys(s.captions)) {
		higher := func(other series) bool { return other.values[i] != nil && *other.values[i] > *s.values[i] }
		place := "inBase"
		switch {
		case c.Kind == chart.Bar:
			place = "outEnd"
		case c.Kind == chart.Line && slices.ContainsFunc(all, higher):
			place = "b"
		case c.Kind == chart.Line:
			place = "t"
		}
		fmt.Fprintf(&b, `<c:dLbl><c:idx val="%d"/><c:tx><c:rich><a:bodyPr wrap="none"/><a:p><a:r>`+
			`<a:rPr sz="1200">%s</a:rPr>`+
			`<a:t>%s</a:t></a:r></a:p></c:rich></c:tx><c:dLblPos val="%s"/>`+shown+`</c:dLbl>`,
			i, solid(outline.Ink), office.Escape(s.captions[i]), place, 1)
	}
	return `<c:dLbls>` + b.String() + fmt.Sprintf(shown, 0) + `</c:dLbls>`
}

// tickFormat writes the axis' values with their unit, in thousands or millions if its step allows.
func tickFormat(c *chart.Chart) string {
	axis := c.Axis()
	digits := "#,##0"
	switch {
	case axis.Step >= 1e6:
		digits = `#,##0,,"M"`
	case axis.Step >= 1e5 && max(axis.High, -axis.Low) >= 1e6:
		digits = `0.0,,"M"`
	case axis.Step >= 1e3:
		digits = `#,##0,"k"`
	case axis.Step < 0.1:
		digits = "0.00##"
	case axis.Step < 1:
		digits = "0.0"
	}
	before, after := "", ""
	if c.Sign() != "" {
		before = `"` + c.Sign() + `"`
	}
	if c.Unit == "%" {
		after = `"%"`
	}
	return before + digits + after + `;"−"` + before + digits + after + ";" + before + "0" + after
}

func axes(c *chart.Chart) string {
	order, labelSide, valueSide, crossing := "minMax", "b", "l", "autoZero"
	if c.LiesOnSide(chart.Width) { // the first label goes on top, and the values stay below
		order, labelSide, valueSide, crossing = "maxMin", "l", "b", "max"
	}
	// The axis is left to follow edited values, unless it has to leave out zero.
	axis, start := c.Axis(), ""
	if axis.Low > 0 {
		start = fmt.Sprintf(`<c:max val="%f"/><c:min val="%f"/>`, axis.High, axis.Low)
	} else if axis.Low == 0 {
		start = `<c:min val="0"/>`
	}
	const noTicks = `<c:majorTickMark val="none"/><c:minorTickMark val="none"/>`
	line := func(colour chart.Colour) string {
		return `<c:spPr><a:ln w="9525">` + solid(colour) + `</a:ln></c:spPr>`
	}
	return `<c:catAx><c:axId val="1"/><c:scaling><c:orientation val="` + order + `"/></c:scaling><c:delete val="0"/>` +
		`<c:axPos val="` + labelSide + `"/>` + noTicks + `<c:tickLblPos val="low"/>` + line(outline.Muted) +
		`<c:crossAx val="2"/><c:crosses val="autoZero"/></c:catAx>` +
		`<c:valAx><c:axId val="2"/><c:scaling><c:orientation val="minMax"/>` + start +
		`</c:scaling><c:delete val="0"/>` +
		`<c:axPos val="` + valueSide + `"/><c:majorGridlines>` + line(outline.Ink.Over(chart.White, 0.13)) +
		`</c:majorGridlines><c:numFmt formatCode="` + office.Escape(tickFormat(c)) + `" sourceLinked="0"/>` + noTicks +
		`<c:tickLblPos val="nextTo"/><c:spPr><a:ln><a:noFill/></a:ln></c:spPr><c:crossAx val="1"/>` +
		`<c:crosses val="` + crossing + `"/><c:crossBetween val="between"/>` +
		fmt.Sprintf(`<c:majorUnit val="%v"/></c:valAx>`, axis.Step)
}
