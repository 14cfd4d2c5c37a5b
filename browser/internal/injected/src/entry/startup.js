// Runs in every document before the page's own scripts.

import { trackScripts } from "../activity/scripts.js";
import { trackPasswordFields } from "../fields/passwords.js";
import { installInputInterceptor } from "../input/interceptor.js";
import { shared } from "../shared.js";

shared.passwordFields ??= trackPasswordFields();
shared.hasPendingScript ??= trackScripts();
shared.setInputFilter ??= installInputInterceptor();
