package reweave_test

import (
	"context"
	"fmt"
	"net/url"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/reweave/reweave"
)

func ExampleEngine_Read() {
	// Pages of example.org are read by their main element alone.
	engine, remove := temporary(reweave.Options{Readers: reweave.Readers{
		"example.org": func(_ *url.URL, root *html.Node) (*reweave.Content, error) {
			return &reweave.Content{Body: cascadia.MustCompile("main").MatchAll(root)}, nil
		},
	}})
	defer remove()

	source := reweave.Source{
		Location: "https://example.org/news/dam",
		Content:  []byte(`<title>The dam</title><p>Sign in</p><main><p>It opened, <a href="weir">unlike the weir</a>.</main>`),
	}
	reading, err := engine.Read(context.Background(), source, reweave.ReadOptions{})
	check(err)
	fmt.Println(reading.Title)
	fmt.Println(reading.Text)
	// Output:
	// The dam
	// It opened, [unlike the weir](https://example.org/news/weir).
}
