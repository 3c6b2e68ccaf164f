package cli

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/sink"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// addQueryFlags gives a command the flags that pick among a target's records or changes.
func addQueryFlags(cmd *cobra.Command, q *reweave.Query) {
	cmd.Flags().StringVar(&q.Search, "search", "", "keep only those that have all these `words`")
	cmd.Flags().BoolVar(&q.Newest, "newest", false, "start with the latest")
	cmd.Flags().Var(countFlag(0, &q.Limit), "limit", "stop after this many")
}

// chooseForRows returns the format for a target's records or changes. They have no page's status, so json is jsonl.
func (f *outputFlags) chooseForRows(cmd *cobra.Command) (sink.Format, error) {
	usual := sink.JSONL
	if isTerminal(cmd.OutOrStdout()) {
		usual = sink.Table
	}
	format, err := f.choose(cmd, usual)
	if format == sink.JSON {
		format = sink.JSONL
	}
	return format, err
}

func (f *outputFlags) writeAll(cmd *cobra.Command, format sink.Format, fields []schema.Field, rows iter.Seq2[record.Record, error]) error {
	out, err := f.open(cmd, format, fields)
	if err != nil {
		return err
	}
	defer out.Discard()
	return watch.WriteAll(out, fields, rows)
}

// warnOfHealth tells a reader that what looks like no news may be a target that is broken.
func warnOfHealth(cmd *cobra.Command, engine *reweave.Engine, id string) (*reweave.TargetStatus, error) {
	statuses, err := statusesOf(cmd, engine, []string{id})
	if err != nil {
		return nil, err
	}
	if s := statuses[0]; s.Health != record.Healthy {
		say(cmd.ErrOrStderr(), "%s", strings.TrimSuffix(id+": "+inWords(s.Health)+": "+s.Reason, ": "))
	}
	return statuses[0], nil
}

func (a *app) recordsCommand() *cobra.Command {
	var output outputFlags
	var q reweave.Query
	cmd := &cobra.Command{
		Use:   "records ID",
		Short: "Print a target's current records",
		Long:  "Print a target's current records, each with its _id and when it was first and last seen.",
		Example: `  reweave records ohio -o ohio.xlsx
  reweave records ohio --search "akron tool" --trace
  reweave records ohio --page 3f2a9c0d1e4b5a67 > evidence.html`,
		Args: arguments(1, 1), ValidArgsFunction: a.completeTargets,
	}
	output.add(cmd)
	addQueryFlags(cmd, &q)
	cmd.Flags().BoolVar(&q.WithRemoved, "removed", false, "add the records that have been removed")
	traced := cmd.Flags().Bool("trace", false, "add the page, time and recipe version that each was read with")
	pageOf := cmd.Flags().String("page", "", "print the archived page of the record with this `_id`")
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		format, err := output.chooseForRows(cmd)
		if err != nil {
			return err
		}
		if _, err := warnOfHealth(cmd, engine, args[0]); err != nil {
			return err
		}
		if *pageOf != "" {
			return printRecordPage(cmd, engine, args[0], *pageOf)
		}
		fields, rows, err := engine.RecordTable(cmd.Context(), args[0], q, *traced)
		if err != nil {
			return err
		}
		return output.writeAll(cmd, format, fields, rows)
	})
	return cmd
}

func printRecordPage(cmd *cobra.Command, engine *reweave.Engine, target, id string) error {
	if isTerminal(cmd.OutOrStdout()) || cmd.Flags().Changed("output") {
		return errors.New("--page prints the bytes that came from the source; send them to a file with > FILE")
	}
	p, err := engine.RecordPage(cmd.Context(), target, id)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(p.Body)
	return err
}

func (a *app) changesCommand() *cobra.Command {
	var output outputFlags
	var q reweave.Query
	cmd := &cobra.Command{
		Use:   "changes ID",
		Short: "Print what was added, amended and removed",
		Long: `Print a target's changes in order. Each has a cursor: pass the last one that you have to --after, and you
get all that came since, and nothing twice.`,
		Example: `  reweave changes ohio --newest --limit 20
  reweave changes ohio --format jsonl --after 1520`,
		Args: arguments(1, 1), ValidArgsFunction: a.completeTargets,
	}
	output.add(cmd)
	cmd.Flags().Int64Var(&q.After, "after", 0, "start after the change with this `cursor`")
	addQueryFlags(cmd, &q)
	cmd.RunE = a.withEngine(func(cmd *cobra.Command, args []string, engine *reweave.Engine) error {
		format, err := output.chooseForRows(cmd)
		if err != nil {
			return err
		}
		status, err := warnOfHealth(cmd, engine, args[0])
		if err != nil {
			return err
		}
		if q.After < 0 || q.After > status.Cursor {
			return fmt.Errorf("--after %d: the changes of %s go up to %d; is the cursor from another target or database?", q.After, args[0], status.Cursor)
		}
		changes := engine.Changes(cmd.Context(), args[0], q)
		if format == sink.JSONL {
			return output.writeAll(cmd, format, nil, each(changes, (*record.Change).AsRecord))
		}
		fields := slices.Concat([]schema.Field{{Name: "_cursor", Type: schema.Int}, {Name: "_at"}, {Name: "_change"}}, status.Fields, []schema.Field{{Name: "_before"}})
		return output.writeAll(cmd, format, schema.Schema{Fields: fields}.Typed().Fields, each(changes, func(c *record.Change) record.Record {
			return flatChange(c, status.Fields)
		}))
	})
	return cmd
}

func each[T any](items iter.Seq2[T, error], asRow func(T) record.Record) iter.Seq2[record.Record, error] {
	return func(yield func(record.Record, error) bool) {
		for item, err := range items {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(asRow(item), nil) {
				return
			}
		}
	}
}

// flatChange is a change as a table's row. Its last cell has what an amendment replaced.
func flatChange(c *record.Change, fields []schema.Field) record.Record {
	row := record.Record{{Name: "_cursor", Value: c.Cursor}, {Name: "_at", Value: c.At.Format(time.RFC3339)}, {Name: "_change", Value: string(c.Kind)}}
	var replaced []string
	for _, f := range fields {
		row = append(row, record.Cell{Name: f.Name, Value: c.Record.Get(f.Name)})
		if c.Before == nil {
			continue
		}
		if was := string(record.AppendValue(nil, c.Before.Get(f.Name))); was != string(record.AppendValue(nil, c.Record.Get(f.Name))) {
			replaced = append(replaced, f.Name+": "+was)
		}
	}
	return append(row, record.Cell{Name: "_before", Value: strings.Join(replaced, ", ")})
}
