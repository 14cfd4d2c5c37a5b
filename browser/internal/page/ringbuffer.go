package page

const ringBufferCapacity = 500

// A ringBuffer keeps the last ringBufferCapacity items that were added.
type ringBuffer[T any] struct {
	items     []T
	nextIndex int
}

func (r *ringBuffer[T]) add(item T) {
	if len(r.items) < ringBufferCapacity {
		r.items = append(r.items, item)
		return
	}
	r.items[r.nextIndex] = item
	r.nextIndex = (r.nextIndex + 1) % ringBufferCapacity
}

// toSlice returns a copy of the items, oldest first. It is never nil.
func (r *ringBuffer[T]) toSlice() []T {
	return append(append([]T{}, r.items[r.nextIndex:]...), r.items[:r.nextIndex]...)
}
