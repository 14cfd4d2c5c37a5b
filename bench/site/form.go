package site

import (
	"fmt"
	"io"
	"time"
)

const replyDelay = 20 * time.Millisecond

// FormatReply returns the text that the form shows after submission.
func FormatReply(name, email string) string {
	return fmt.Sprintf("Thank you %s, we will write to %s", name, email)
}

func writeForm(w io.Writer, _ int) {
	fmt.Fprint(w, `<!doctype html><title>Contact</title><link rel=icon href="data:,"><h1>`+Heading+`</h1>
<p>Leave your address, and we will send you the tide tables.
<form>
<p><label>Name <input id=name name=name></label>
<p><label>Email <input id=email name=email></label>
<p><button>Send</button>
</form>
<p id=reply></p>
<script>
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const answer = await fetch("/reply?" + new URLSearchParams(new FormData(event.target)));
  reply.textContent = await answer.text();
};
</script>`)
}
