package integration

import (
	"fmt"
	"strings"
	"testing"
)

func TestSensitiveFieldsAreDetected(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	page.WriteString(`<!doctype html><label>Password <input type=password value="amber/falcon"></label>
		<input type=hidden id=copy value="amber/falcon"><textarea id=quoted hidden>{"p":"amber/falcon"}</textarea>
		<input type=hidden id=encoded value="YW1iZXIvZmFsY29u"><a id=link href="/next?p=amber%2Ffalcon" data-model="amber/falcon">Next</a>
		<p>Payment <span><input id=card1 maxlength=4 value=5105>-<input maxlength=4 value=1051>-<input maxlength=4 value=0510>-<input id=card4 maxlength=4 value=5100></span>
		<input type=hidden id=formatted value="pan 5105 1051 0510 5100">
		<p>Check your phone <span><input id=digit1 maxlength=1 value=7><input maxlength=1 value=3><input maxlength=1 value=9><input id=digit4 maxlength=1 value=2></span>
		<fieldset><legend>Social security number</legend><input maxlength=3 value=219><input maxlength=2 value=09><input id=serial maxlength=4 value=9876></fieldset>
		<p>Phone <span><input id=area maxlength=3 value=202><input maxlength=3 value=555><input maxlength=4 value=0143></span>
		<p><input placeholder=CVC maxlength=3 value=864><input id=zip placeholder=ZIP maxlength=5 value=90210>
		<p><input id=country role=combobox autocomplete=new-password value=Portugal><label>Parola chiave <input id=keyword value=tea></label>`)
	sensitiveIDs := strings.Fields("copy quoted encoded card1 card4 formatted digit1 digit4 serial")
	for i, label := range []string{"Kennwort", "Mot de passe", "Contraseña", "Hasło", "Şifre", "Lösenord", "Пароль", "密码", "パスワード", "비밀번호", "كلمة المرور", "Mật khẩu", "Numéro de carte", "Código de verificação"} {
		fmt.Fprintf(&page, `<p><label>%s <input id=field%d value=translated%[2]d></label>`, label, i)
		sensitiveIDs = append(sensitiveIDs, fmt.Sprint("field", i))
	}
	site := newTestSite(t, pages{"/": page.String()})
	cli := newCLIRunner(t).withPreset("hardened").withFlags("--policy-allow", "read_form_values").withSession("fields")
	for _, command := range [][]string{{"navigate", site.URL}, {"html"}} {
		cli.mustRun(command...).assertNotContains("falcon", "YW1iZXIv", `"5105`, `"5100"`, "1051 0510", `"9876"`, "translated").assertContains("Portugal", "90210")
	}
	for _, id := range sensitiveIDs {
		cli.run("value", "css=#"+id).assertContains("read_sensitive_form_values")
	}
	for id, expected := range map[string]string{"area": "202", "zip": "90210", "country": "Portugal", "keyword": "tea"} {
		cli.mustRun("value", "css=#"+id).assertStdout(expected)
	}
	cli.run("text", "css=[data-model^=amber]").assertContains("read_sensitive_form_values")
	cli.run("extract", "--field", "model=#link@data-model").assertContains("read_sensitive_form_values").assertNotContains("falcon")
}
