// jQuery UI reads jQuery from the global object as it loads.
import jQuery from "jquery";

globalThis.jQuery = jQuery;
