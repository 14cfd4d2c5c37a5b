// Prints the token count of each text in the JSON list on stdin.
const { countTokens } = require("gpt-tokenizer");

const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => countTokens(text))));
