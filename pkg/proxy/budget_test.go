package proxy

import (
	"context"
	"errors"
	"testing"
)

// impatient returns an account with a context that has ended, in which whatever would wait fails at once.
func impatient(t *testing.T, b *budget) (*account, context.Context) {
	ctx, _ := b.open(t.Context())
	ended, cancel := context.WithCancel(ctx)
	cancel()
	return accountOf(ctx), ended
}

func TestOneCallAtATimeOverdrawsTheBudget(t *testing.T) {
	b := newBudget()
	first, ended := impatient(t, b)
	second, _ := impatient(t, b)
	third, _ := impatient(t, b)
	small, _ := impatient(t, b)
	if err := errors.Join(first.grow(ended, responseBudget), second.grow(ended, responseBudget), second.grow(ended, responseBudget)); err != nil {
		t.Fatalf("one call could not overdraw: %v", err)
	}
	if third.grow(ended, 2*freeBytes) == nil {
		t.Error("a second call overdrew")
	}
	if err := small.grow(ended, freeBytes); err != nil {
		t.Errorf("a small response had to wait: %v", err)
	}
	second.release()
	if err := third.grow(ended, 2*freeBytes); err != nil {
		t.Errorf("the overdraft did not pass on: %v", err)
	}
}
