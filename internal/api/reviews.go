package api

import (
	"context"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func (s *Service) reviewOperations() []*Operation {
	return []*Operation{
		Define(Operation{Name: "list_reviews", Route: "GET /v1/reviews", Description: "List the doubts that wait for a decision, the oldest first."}, s.listReviews),
		Define(Operation{Name: "get_review", Route: "GET /v1/reviews/{id}", Description: "Get a review, and the records in doubt with their places in the page."}, s.getReview),
		Define(Operation{
			Name: "accept_review", Route: "POST /v1/reviews/{id}/accept", Effect: Destroys,
			Description: "Say that a review's records are right. The guess becomes the recipe, and its results count as validated from then on.",
		}, func(ctx context.Context, in byID) (Done, error) { return done(s.engine.Accept(ctx, in.ID)) }),
		Define(Operation{
			Name: "reject_review", Route: "POST /v1/reviews/{id}/reject", Effect: Destroys,
			Description: "Say that a review's records are wrong. The guess is never tried again.",
		}, func(ctx context.Context, in byID) (Done, error) { return done(s.engine.Reject(ctx, in.ID)) }),
	}
}

type reviewsReply struct {
	Reviews    []*reweave.Review `json:"reviews"`
	NextCursor string            `json:"next_cursor,omitempty"`
}

func (s *Service) listReviews(ctx context.Context, in paging) (*reviewsReply, error) {
	reviews, err := s.engine.Reviews(ctx)
	if err != nil {
		return nil, err
	}
	reviews, next, err := pageOf(reviews, func(r *reweave.Review) string { return r.CreatedAt.Format(sortableTime) + r.ID }, in)
	return &reviewsReply{reviews, next}, err
}

type reviewReply struct {
	Review *reweave.Review `json:"review"`
	Result *record.Result  `json:"result"`
}

func (s *Service) getReview(ctx context.Context, in byID) (*reviewReply, error) {
	review, result, err := s.engine.Review(ctx, in.ID)
	return &reviewReply{review, result}, err
}
