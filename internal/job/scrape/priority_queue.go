package scrape

import "container/heap"

// A priorityQueue is a min-heap. Index 0 holds the lowest priority value.
type priorityQueue[T any] []prioritized[T]

type prioritized[T any] struct {
	priority int64
	value    T
}

func (q *priorityQueue[T]) push(priority int64, value T) {
	heap.Push(q, prioritized[T]{priority, value})
}
func (q *priorityQueue[T]) pop() T { return heap.Pop(q).(prioritized[T]).value }

func (q *priorityQueue[T]) Len() int           { return len(*q) }
func (q *priorityQueue[T]) Less(i, j int) bool { return (*q)[i].priority < (*q)[j].priority }
func (q *priorityQueue[T]) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *priorityQueue[T]) Push(item any)      { *q = append(*q, item.(prioritized[T])) }

func (q *priorityQueue[T]) Pop() any {
	last := len(*q) - 1
	item := (*q)[last]
	(*q)[last], *q = prioritized[T]{}, (*q)[:last]
	return item
}
