// Counts the tokens in a text.
import { countTokens } from "gpt-tokenizer";
import { serve } from "./serve.mjs";

await serve({ count: (text) => countTokens(text) });
