// The page function that matches the selectors of an extraction.

import { selectNodes } from "../extract/page.js";
import { shared } from "../shared.js";

Object.assign(shared.pageFunctions, { selectNodes });
