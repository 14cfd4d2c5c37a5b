// Terms that name a password, a PIN, a payment card or a one-time code. They are matched against
// lower-case text in which digits, punctuation and Latin diacritics have been removed.

const sensitiveTermPattern = new RegExp([
  // English, and abbreviations
  "pass ?(word|wd|code|phrase)|\\b(pwd|pin|cv[vc]|csc|t?otp|mfa|ssn)\\b|\\b(card|cc) ?(num|no\\b)|credit ?card\\b(?! (type|name|holder))",
  "(security|verification|one time|authentication|sms) ?code|social security n",
  // Germanic languages
  "passwort|kennwort|geheimzahl|kartennummer|kartenpruf|(sicherheits|bestatigungs|einmal|verifizierungs) ?code",
  "wachtwoord|kaartnummer|(beveiligings|verificatie)code|losenord|passord|adgangskode|kodeord|kortnummer|(sakerhets|sikkerhe[dt]s|engangs)kod",
  // Romance languages
  "mot de passe|code (secret|confidentiel)|cryptogramme|contrasena|contrasenya|\\bsenha|palavra passe|\\bparola\\b(?! chiave)|clave (de acceso|secreta)",
  "numero (de |da |do |della |di )?(la )?(carte|tarjeta|cartao|carta)\\b|cod(e|igo|ice) d[ei] (securite|segur|sicurezza|verifica)",
  // Other languages in Latin script
  "\\bhaslo|\\bheslo|\\bgeslo|lozinka|jelszo|salasana|slaptazodis|\\bsifre|kata (sandi|laluan)|mat khau|numer karty|cislo karty|kartyaszam|kart numaras|kod (weryfikacyjny|bezpieczenstwa)",
  // Other scripts
  "парол|лозинка|пин код|номер карт|код (подтверждения|безопасности|підтвердження)|κωδικ[οό]ς (πρ[οό]σβασης|ασφαλε[ιί]ας)|αριθμ[οό]ς κ[αά]ρτας",
  "密[码碼]|口令|[验驗][证證][码碼]|安全[码碼]|卡[号號]|パスワード|暗証番号|カード番号|(セキュリティ|認証|確認)コード|비밀 ?번호|인증 ?번호|카드 ?번호",
  "كلمة (ال)?(مرور|سر)|رقم البطاقة|رمز (التحقق|عبور)|گذرواژه|סיסמ[הא]|מספר כרטיס|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน",
].join("|"));

/** Whether text, a label or an identifier, contains a sensitive term. @param {string} text */
export function hasSensitiveTerm(text) {
  const unaccented = text.normalize("NFKD").replace(/(?<=[a-z])\p{M}+/giu, "").normalize().replaceAll("ł", "l");
  return sensitiveTermPattern.test(unaccented.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_\d\s-]+/g, " ").toLowerCase());
}
