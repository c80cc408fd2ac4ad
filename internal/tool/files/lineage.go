package files

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/lineage"
	"github.com/cabinet/cabinet/internal/tool"
)

// kind is that of a file that a model wrote. Its id is its path.
const kind lineage.Kind = "file"

// A Traced folder records what each file that a model writes was made from.
type Traced struct {
	*Folder
	db    *db.DB
	graph *lineage.Graph
}

// Trace returns the folder as a kind of record in the lineage graph.
func (f *Folder) Trace(d *db.DB, graph *lineage.Graph) Traced {
	t := Traced{Folder: f, db: d, graph: graph}
	graph.Handle(kind, lineage.Handler{Describe: t.describe, Erase: t.erase})
	return t
}

// Tools returns the folder's tools.
func (t Traced) Tools() []tool.Tool {
	tools := t.Folder.Tools()
	for i, plain := range tools {
		tools[i].Run = func(ctx context.Context, c tool.Caller, input json.RawMessage) (tool.Result, error) {
			var args struct{ Path string }
			_ = json.Unmarshal(input, &args) // the tool itself refuses what is not its input
			ref := lineage.Ref{Kind: kind, ID: filepath.ToSlash(filepath.Clean(args.Path))}
			result, err := plain.Run(ctx, c, input)
			switch {
			case err != nil:
				return result, err
			case plain.Name == "read_file":
				return t.admit(ctx, c, ref, result)
			default:
				return result, t.record(ctx, c, ref, plain.Name == "write_file")
			}
		}
	}
	return tools
}

// record notes what a file was written from. Writing it shares it with leadership,
// so only what it used can restrict it later.
func (t Traced) record(ctx context.Context, c tool.Caller, ref lineage.Ref, whole bool) error {
	ctx = context.WithoutCancel(ctx)
	return t.db.Write(ctx, func(tx *db.Tx) error {
		if whole {
			if err := t.graph.Retire(ctx, tx, ref); err != nil {
				return err
			}
		}
		node, err := t.graph.Node(ctx, tx, ref)
		if err != nil {
			return err
		}
		node.Keep = true
		node.Label = access.Label{Visibility: access.Leadership, LocalOnly: node.Label.LocalOnly || c.Label.LocalOnly}
		_, err = t.graph.Add(ctx, tx, node, lineage.OnlyUsed(c.From)...)
		return err
	})
}

// admit passes on what was read from a file, unless that was made from something that the caller has lost.
func (t Traced) admit(ctx context.Context, c tool.Caller, ref lineage.Ref, read tool.Result) (tool.Result, error) {
	label, err := t.graph.Label(ctx, t.db, ref)
	if err != nil || label.Visibility == "" {
		return read, err
	}
	// A file in the place of one that was erased is a person's own.
	if erased, err := t.graph.Deleted(ctx, t.db, ref); err != nil || len(erased) > 0 {
		return read, err
	}
	if !c.Clearance.Sees(label) {
		return tool.Result{}, fault.Forbidden("%s was written from material that this conversation may not see.", ref.ID)
	}
	for i := range read.Sources {
		read.Sources[i].From = []lineage.Ref{ref}
	}
	return read, nil
}

func (t Traced) describe(ctx context.Context, _ access.Clearance, ref lineage.Ref) (lineage.Record, error) {
	// A reference that was retired, when its file was written anew, names no file.
	if _, err := os.Stat(filepath.Join(t.dir, ref.ID)); err != nil {
		return lineage.Record{}, fault.ErrNotFound
	}
	label, err := t.graph.Label(ctx, t.db, ref)
	return lineage.Record{Name: string(kind), Title: ref.ID, Label: label, MayErase: true}, err
}

func (t Traced) erase(_ context.Context, _ *db.Tx, ref lineage.Ref) error {
	root, name, err := t.open(ref.ID, nil)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
