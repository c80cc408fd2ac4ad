package api

import (
	"github.com/cabinet/cabinet/internal/platform/lineage"
)

// Ticks are the records to erase together with something, besides those that must go with it.
type Ticks struct {
	Also []string `query:"also" doc:"More records to erase, separated by commas: the ref of any that the deletion lists as kept or given, or kept or given for all of that group."`
}

// A DerivedRecord is something that was made from what is to be deleted.
type DerivedRecord struct {
	Ref      string `json:"ref" doc:"Names it in also."`
	Kind     string `json:"kind" doc:"Such as answer, calculation, decision, note or workflow run."`
	ID       string `json:"id" doc:"That of an answer is its message_id."`
	Title    string `json:"title"`
	MayErase bool   `json:"may_erase"`
}

// A DerivedGroup is the records that a deletion treats alike.
type DerivedGroup struct {
	Records []DerivedRecord `json:"records"`
	Unseen  int             `json:"unseen" doc:"How many more there are, which you may not see."`
}

// A Deletion says what deleting something would do.
type Deletion struct {
	Erased DerivedGroup `json:"erased" doc:"They used it, or are named in also, and are erased with it."`
	Kept   DerivedGroup `json:"kept" doc:"They used it, and stay with a mark that says so."`
	Given  DerivedGroup `json:"given" doc:"It was only in their prompt, and they stay as they are."`
}

func deletionOf(plan lineage.Plan, err error) (Deletion, error) {
	group := func(g lineage.Group) DerivedGroup {
		return DerivedGroup{Unseen: g.Unseen, Records: List(g.Records, func(r lineage.Record) DerivedRecord {
			return DerivedRecord{Ref: r.Ref.String(), Kind: r.Name, ID: r.Ref.ID, Title: r.Title, MayErase: r.MayErase}
		})}
	}
	return Deletion{Erased: group(plan.Erased), Kept: group(plan.Kept), Given: group(plan.Given)}, err
}
