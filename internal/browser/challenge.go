package browser

import (
	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

func isChallenge(p *page.Page) bool {
	doc, err := tree.Parse(p)
	if err != nil {
		return false
	}
	wall := detect.Wall(p, doc)
	return wall != nil && wall.Cause == page.Challenge
}
