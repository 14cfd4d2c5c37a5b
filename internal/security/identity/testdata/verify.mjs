// Reads {key, url, headers} from stdin, and prints whether the web-bot-auth package accepts the signature.
import { readFileSync } from "node:fs";
import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";

for (const { key, url, headers } of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    await verify(new Request(url, { headers }), await verifierFromJWK(key));
    console.log("valid");
  } catch {
    console.log("invalid");
  }
}
