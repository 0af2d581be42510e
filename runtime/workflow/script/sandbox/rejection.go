package sandbox

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"
)

// rejection is a promise that was rejected while nothing awaited it. Something
// still may, so it is told of only when the script has ended.
type rejection struct {
	realm   *realm
	promise *goja.Promise
}

func (r *realm) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	l, this := r.loop, rejection{r, promise}
	if operation == goja.PromiseRejectionReject {
		l.unheard = append(l.unheard, this)
	} else if at := slices.Index(l.unheard, this); at >= 0 {
		l.unheard = slices.Delete(l.unheard, at, at+1)
	}
}

// logUnheard tells of the first such promise, and counts the rest.
func (l *loop) logUnheard() {
	if len(l.unheard) == 0 {
		return
	}
	first, others := l.unheard[0], len(l.unheard)-1
	line := "a promise that nothing awaited was rejected"
	if others > 0 {
		line += fmt.Sprintf(", and %d more after it", others)
	}
	if why, err := first.realm.explain(nil, first.promise.Result()); err == nil {
		line += ": " + why.String()
	}
	first.realm.log(line)
}
