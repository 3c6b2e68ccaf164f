package reweave_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/model/modeltest"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/record"
)

// liar answers every question at random, mostly in good form.
type liar struct {
	mu sync.Mutex
	*rand.Rand
}

func (l *liar) oneOf(options ...string) string { return options[l.IntN(len(options))] }

func (l *liar) answer(call modeltest.Call) any {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.IntN(15) == 0:
		return l.oneOf("", "{", `{"winner":"1"}`, `{"employer":"Invented Inc"}`, call.Text)
	case call.Name == "verdict":
		return model.Verdict{Winner: []int{2, 2, 2, 1, 3, 0, -1}[l.IntN(7)]}
	case call.Name == "record":
		var quotes []model.FieldQuote
		for _, field := range []string{"employer", "city", "affected", "invented"} {
			quotes = append(quotes, model.FieldQuote{Field: field, Text: l.oneOf("Invented Inc", "9999", "50", "4", "50040", "Akro", "akron", "Dayton", "40", "77", "Tool Works")})
		}
		return model.Quotes{Quotes: quotes}
	}
	family := l.oneOf("A", "A", "N")
	ids := append(regexp.MustCompile(`(?m)^`+family+`\d+`).FindAllString(call.Text, 12), "", "Z9")
	answer := model.Proposals{Page: l.oneOf("content", "content", "login", "empty"), Evidence: "Invented evidence"}
	for range 3 {
		var picks []learn.Pick
		for _, field := range []string{"employer", "city", "affected"} {
			pick := learn.Pick{Field: field, ID: l.oneOf(ids...)}
			if l.IntN(5) == 0 {
				pick.Regex = l.oneOf(`(\d)`, `^(.{4})`, `(\w+)$`, `(`, `Invented`, `()`, `(x)?`)
			}
			picks = append(picks, pick)
		}
		answer.Candidates = append(answer.Candidates, model.Candidate{Picks: picks})
	}
	return answer
}

func TestALyingModelInventsNothingAndOverrulesNoVerification(t *testing.T) {
	pages := []string{
		layoffs(0, finnish),
		strings.NewReplacer("<table>", "", "<tr>", "<p>", "<td>", "<br>", "<th>", " ").Replace(layoffs(0, finnish)),
		"<h1>Maumee Tool Works</h1><dl><dt>Kunta<dd>Akron<dt>Henkilöstö<dd>500<dt>Irtisanotut<dd>40</dl>",
		strings.NewReplacer("<td>77", "<td>monta", "<td>114", "<td>useita", "<td>151", "<td>pari", "<td>188", "<td>joitakin").Replace(layoffs(0, finnish)),
	}
	outcomes := map[record.Status]int{}
	for seed := range 120 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			body := pages[seed%len(pages)]
			doc, _ := tree.ParseHTML([]byte(body), nil)
			a := newAssisted(t, reweave.ModelOptions{}, (&liar{Rand: rand.New(rand.NewPCG(uint64(seed), 6))}).answer, layoffFields()...)
			if seed%5 == 0 {
				a.request.Options.Strategy = reweave.PerDocument
			}
			result := a.read(0, body)
			if outcomes[result.Status]++; result.ModelCalls == 0 {
				t.Error("the model was not asked")
			}
			for _, r := range result.Records {
				for _, cell := range r {
					if cell.Value != nil && !strings.Contains(" "+tree.Text(doc.Root)+" ", fmt.Sprintf(" %v ", cell.Value)) || len(r) != 3 {
						t.Errorf("%v is not on the page", r)
					}
				}
			}
			if result.Status != record.Validated || result.Recipe == nil {
				return
			}
			stored, err := a.engine.Recipe(t.Context(), result.Recipe.ID)
			if err != nil {
				t.Fatal(err)
			}
			program, _ := replay.Compile(stored.Current().Recipe)
			if doubts := verify.Check(program.Run(doc), nil, nil).Doubts; len(doubts) > 0 {
				t.Errorf("validated, though %v", doubts)
			}
		})
	}
	if outcomes[record.Validated] == 0 || outcomes[record.NeedsReview] == 0 || outcomes[record.Blocked] > 0 {
		t.Errorf("outcomes: %v", outcomes)
	}
	t.Log(outcomes)
}
