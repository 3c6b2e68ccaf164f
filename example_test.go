package reweave_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
)

// temporary returns an engine with a database of its own. A real program passes the zero Options, or names a DB.
func temporary(options reweave.Options) (engine *reweave.Engine, remove func()) {
	folder, err := os.MkdirTemp("", "reweave")
	check(err)
	options.DB = filepath.Join(folder, "reweave.db")
	engine, err = reweave.New(options)
	check(err)
	return engine, func() { check(engine.Close()); check(os.RemoveAll(folder)) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	engine, remove := temporary(reweave.Options{})
	defer remove()

	fields, err := reweave.Fields("employer", "city", "workers:int")
	check(err)
	result, err := engine.Extract(context.Background(), reweave.Request{Source: reweave.At("examples/notices/2026-01.html"), Schema: fields})
	check(err)

	fmt.Println(result.Status)
	for _, notice := range result.Records {
		fmt.Println(notice.Get("employer"), notice.Get("workers"))
	}
	// Output:
	// validated
	// Akron Tool Works 40
	// Maumee Glassworks 1200
	// Stillwater Freight 85
}

// The first page is learned and the second replayed. The third has been redesigned, and the recipe is repaired.
func ExampleEngine_ExtractAll() {
	engine, remove := temporary(reweave.Options{})
	defer remove()

	fields, err := reweave.Fields("employer", "city", "workers:int", "filed:date")
	check(err)
	months := func(yield func(reweave.Request) bool) {
		for month := 1; month <= 3; month++ {
			if !yield(reweave.Request{Source: reweave.At(fmt.Sprintf("examples/notices/2026-%02d.html", month)), Schema: fields}) {
				return
			}
		}
	}
	for result, err := range engine.ExtractAll(context.Background(), months) {
		check(err)
		fmt.Println(result.Status, result.Action, result.Recipe.Version, result.Records[0].Get("filed"))
	}
	// Output:
	// validated learned 1 2026-01-05
	// validated reused 1 2026-02-02
	// validated healed 2 2026-03-03
}

func ExampleEngine_Discover() {
	engine, remove := temporary(reweave.Options{})
	defer remove()

	result, err := engine.Discover(context.Background(), reweave.At("examples/notices/2026-01.html"))
	check(err)
	for _, field := range result.Fields {
		fmt.Println(field.Name, field.Type)
	}
	// Output:
	// employer string
	// city string
	// workers int
	// notice_date date
}

// A recipe that was learned in one place is replayed in another, which needs no database.
func ExampleEngine_ExportRecipe() {
	ctx := context.Background()
	engine, remove := temporary(reweave.Options{})
	defer remove()

	fields, err := reweave.Fields("name=Gooseneck Kettle", "price:float=44.50")
	check(err)
	taught, err := engine.Extract(ctx, reweave.Request{Source: reweave.At("examples/products/kettle.html"), Schema: fields})
	check(err)
	exported, err := engine.ExportRecipe(ctx, taught.Recipe.ID, 0)
	check(err)

	result, err := engine.Extract(ctx, reweave.Request{Source: reweave.At("examples/products/grinder.html"), Recipe: exported})
	check(err)
	fmt.Println(result.Records[0].Get("name"), result.Records[0].Get("price"))
	// Output: Burr Grinder 129
}

// Nothing on this page says whether the day or the month comes first, so a person decides.
func ExampleEngine_Accept() {
	ctx := context.Background()
	engine, remove := temporary(reweave.Options{})
	defer remove()

	fields, err := reweave.Fields("event", "date:date")
	check(err)
	request := reweave.Request{Schema: fields}
	request.Content = []byte("Event,Date\nOpen day,03/04/2026\nJob fair,05/06/2026\nCouncil,07/08/2026\n")
	result, err := engine.Extract(ctx, request)
	check(err)
	fmt.Println(result.Status)

	reviews, err := engine.Reviews(ctx)
	check(err)
	check(engine.Accept(ctx, reviews[0].ID))
	result, err = engine.Extract(ctx, request)
	check(err)
	fmt.Println(result.Status)
	// Output:
	// needs_review
	// validated
}

// cache is a driver that serves pages from memory.
type cache map[string]string

func (c cache) Fetch(_ context.Context, request page.Request) (*page.Page, error) {
	body, ok := c[request.URL]
	if !ok {
		return nil, &page.Blocked{Cause: page.Unreachable, Detail: "not in the cache"}
	}
	return &page.Page{Body: []byte(body)}, nil
}

func ExampleOptions_drivers() {
	engine, remove := temporary(reweave.Options{Drivers: map[string]page.Driver{
		"cache": cache{"cache://towns": `[{"town": "Akron", "jobs": 40}, {"town": "Kent", "jobs": 310}, {"town": "Lima", "jobs": 62}]`},
	}})
	defer remove()

	fields, err := reweave.Fields("town", "jobs:int")
	check(err)
	for _, location := range []string{"cache://towns", "cache://rivers"} {
		source := reweave.Source{Location: location, Driver: "cache"}
		result, err := engine.Extract(context.Background(), reweave.Request{Source: source, Schema: fields})
		check(err)
		fmt.Println(result.Status, len(result.Records))
	}
	// Output:
	// validated 3
	// blocked 0
}
