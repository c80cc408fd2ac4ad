package original

import (
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/platform/source"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/text/quantity"
)

const (
	mostFacts      = 20_000 // of one file, among which the cells of a sum are looked for
	mostConditions = 6
)

// Read returns the blocks of cells that a query read, each as a fact with only a file and a place.
// With them come the cells that add or average to a value of its result, if these can be told.
func (f *Finder) Read(ctx context.Context, c access.Clearance, query source.Source, result source.Fact) (blocks, cells []source.Fact, err error) {
	files, err := f.filesRead(ctx, c, query)
	if err != nil {
		return nil, nil, err
	}
	// A query lists its files, and then their blocks, in the order in which it read them.
	slices.SortFunc(files, func(a, b document.Document) int {
		return strings.Index(query.Title+",", " "+a.Name+",") - strings.Index(query.Title+",", " "+b.Name+",")
	})
	places := placeList.FindAllString(query.Location, -1)
	if len(files) == 0 || len(files) > 1 && len(files) != len(places) {
		return nil, nil, nil
	}
	for i, place := range places {
		d := files[min(i, len(files)-1)]
		if !c.Sees(d.LabelAt(place)) {
			continue
		}
		blocks = append(blocks, source.Fact{Document: d.Name, Origin: d.Origin(), Version: d.Version, Place: place})
		facts, err := f.Tables.Facts(ctx, c, d, mostFacts)
		if _, isFault := fault.Message(err); err != nil && !isFault {
			return nil, nil, err
		}
		if cells == nil && len(facts) < mostFacts {
			cells = addends(within(facts, place), result, query.Working().SQL)
		}
	}
	return blocks, cells, nil
}

// placeList finds each place in a list of them. A sheet's name may hold a comma.
var placeList = regexp.MustCompile(`(?:page \d+, )?(?:(?:'(?:[^']|'')+'|[^\s,!']+)!)?[A-Z]+\d+(?::[A-Z]+\d+)?`)

func (f *Finder) filesRead(ctx context.Context, c access.Clearance, query source.Source) (files []document.Document, err error) {
	inputs, err := f.Lineage.Inputs(ctx, f.DB, lineage.Source.Ref(query.ID))
	if err != nil {
		return nil, err
	}
	for _, input := range inputs {
		if input.Ref.Kind != lineage.Document {
			continue
		}
		d, err := f.File(ctx, c, source.Fact{Origin: "document:" + input.Ref.ID, Version: input.Ref.Version})
		if err != nil {
			return nil, fault.UnlessGone(err) // the places could no longer be matched with their files
		}
		files = append(files, d)
	}
	return files, nil
}

// within returns the amounts of a block, without its totals.
func within(facts []source.Fact, place string) (found []source.Fact) {
	sheet, block, _ := parsePlace(place)
	for _, fact := range facts {
		name, at, ok := parsePlace(fact.Place)
		_, err := strconv.ParseFloat(fact.Value, 64)
		if ok && err == nil && !fact.Total && name == sheet && holds(block, at.Top, at.Left) {
			found = append(found, fact)
		}
	}
	return found
}

var (
	sqlString  = regexp.MustCompile(`'((?:[^']|'')*)'`)
	sqlAverage = regexp.MustCompile(`(?i)\bavg\s*\(`)
)

// A candidate is a cell, with a bit for each condition that its labels meet.
type candidate struct {
	source.Fact
	value float64
	meets uint
}

// addends returns the cells whose sum or average is a query's result, or nil. A query does not say
// which rows it took. So the strings of its SQL and the labels of the result are tried as conditions,
// and a choice of cells counts only if it gives the very value.
func addends(facts []source.Fact, result source.Fact, sql string) []source.Fact {
	const leastDigits = 3 // fewer could be met by chance
	wanted, err := strconv.ParseFloat(result.Value, 64)
	if err != nil || math.Abs(wanted) < math.Pow10(leastDigits-1) {
		return nil
	}
	conditions := conditionsOf(result, sql)
	const wholeBlock = -1
	groups := map[int][]candidate{} // by column
	for _, fact := range facts {
		one := candidate{Fact: fact}
		one.value, _ = strconv.ParseFloat(fact.Value, 64) // within keeps only numbers
		for i, isMet := range conditions {
			if isMet(fact) {
				one.meets |= 1 << i
			}
		}
		_, at, _ := parsePlace(fact.Place)
		groups[at.Left] = append(groups[at.Left], one)
		groups[wholeBlock] = append(groups[wholeBlock], one)
	}
	isAverage := sqlAverage.MatchString(sql)
	for _, column := range slices.Sorted(maps.Keys(groups)) {
		for _, takes := range selections(len(conditions)) {
			sum, taken := 0.0, 0
			for _, one := range groups[column] {
				if takes(one.meets) {
					sum += one.value
					taken++
				}
			}
			isSum := math.Abs(math.Abs(sum)-math.Abs(wanted)) < 0.006
			isMean := isAverage && taken > 0 && math.Abs(sum/float64(taken)-wanted) < 0.006
			if isSum || isMean {
				return chosen(groups[column], takes)
			}
		}
	}
	return nil
}

// conditionsOf returns the tests by which a query may have chosen its rows.
func conditionsOf(result source.Fact, sql string) (conditions []func(source.Fact) bool) {
	words := slices.Clone(result.Subject)
	for _, match := range sqlString.FindAllStringSubmatch(sql, -1) {
		words = append(words, strings.Trim(strings.ReplaceAll(match[1], "''", "'"), "%"))
	}
	if period, ok := quantity.ParsePeriod(result.Period); ok {
		conditions = append(conditions, func(cell source.Fact) bool {
			own, _ := quantity.ParsePeriod(cell.Period)
			relation := own.Compare(period)
			return relation == quantity.Same || relation == quantity.Within
		})
	}
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		word = strings.ToLower(word)
		conditions = append(conditions, func(cell source.Fact) bool {
			labels := strings.Join([]string{cell.Name(), cell.Period, cell.Currency, cell.Scenario, cell.Entity}, "\n")
			return word != "" && strings.Contains(strings.ToLower(labels), word)
		})
	}
	return conditions[:min(len(conditions), mostConditions)]
}

// selections lists the ways to combine conditions: all of some of them, any of some, and none of some.
func selections(conditions int) (all []func(meets uint) bool) {
	for some := range uint(1) << conditions {
		all = append(all,
			func(meets uint) bool { return meets&some == some },
			func(meets uint) bool { return meets&some != 0 },
			func(meets uint) bool { return meets&some == 0 },
		)
	}
	return all
}

func chosen(cells []candidate, takes func(uint) bool) (facts []source.Fact) {
	for _, one := range cells {
		if takes(one.meets) {
			facts = append(facts, one.Fact)
		}
	}
	return facts
}
