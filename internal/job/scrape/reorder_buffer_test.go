package scrape

import (
	"bytes"
	"testing"
)

func TestReorderBufferSpoolsExcessRows(t *testing.T) {
	const resultCount, resultSize = 48, 1 << 20
	buffer := newReorderBuffer()
	defer buffer.close()
	for index := resultCount - 1; index >= 0; index-- {
		if err := buffer.add(Result{Index: index, Lines: bytes.Repeat([]byte{byte(index)}, resultSize)}); err != nil {
			t.Fatal(err)
		}
		buffer.finish(index)
	}
	if buffer.byteCount > maxBufferedBytes+resultSize {
		t.Errorf("%d bytes are in memory", buffer.byteCount)
	}
	for index := range resultCount {
		result, isLast, err := buffer.take(t.Context(), index)
		if err != nil || !isLast || bytes.Count(result.Lines, []byte{byte(index)}) != resultSize {
			t.Fatalf("result %d is incorrect: %v", index, err)
		}
	}
}
