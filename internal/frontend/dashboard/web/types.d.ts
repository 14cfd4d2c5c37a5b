// The JSON that package dashboard sends and receives.

export interface State {
  is_stopped: boolean;
  processes?: Process[];
  grants?: Grant[];
  audit_head: number;
  error?: string;
}

export interface Process {
  name: string;
  mcp?: boolean;
  preset?: string;
  ended?: string;
  /** The error of the status request. */
  trouble?: string;
  pending?: Question[];
  browsers?: Browser[];
  blocked_hosts?: BlockedHost[];
}

export interface Browser {
  id: string;
  tabs: Tab[] | null;
  calls: Call[] | null;
  writes: Write[] | null;
  handoff?: { reason: string; asked: string };
  person_has_control: boolean;
  can_take_over: boolean;
  accepts_text: boolean;
}

export interface Tab {
  name: string;
  title: string;
  url: string;
  origin: string;
  is_current: boolean;
  dialog?: { type: string; message: string };
  last_click?: { box: Box; time: string };
}

export type Box = Record<"x" | "y" | "width" | "height", number>;
export type Address = { process: string; browser: string; tab?: string };
export type Frame = { jpeg: string; width: number; height: number };
export type Call = { action: string; subject?: string; tab?: string; started: string; outcome: string };
export type Write = { tab?: string; method: string; location: string; outcome: "sent" | "held" | "blocked" };
export type Endpoint = { method: string; url: string; query?: Record<string, string>; body?: Record<string, string>; graphql?: string[] };
export type BlockedHost = { host: string; reason: string; can_allow: boolean; is_allowed: boolean };
export type Scope = "once" | "endpoint" | "conversation" | "session" | "forever";
export type Answer = { allow: boolean; scope: Scope; sure?: boolean };
export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export interface Question {
  id: string;
  conversation?: string;
  request: Request;
  reason?: string;
  source?: string;
  scopes: Scope[];
  suggested: Scope;
  asked: string;
  members?: Question[];
}

export interface Request extends Partial<Record<"capability" | "action" | "origin" | "from" | "tab" | "method" | "url" | "path" | "detail", string>> {
  write?: {
    reason?: string;
    wire_method?: string;
    target?: string;
    title?: string;
    background?: boolean;
    fields?: { name: string; value: string }[];
    endpoint: Endpoint;
    incomplete?: boolean;
  };
}

export interface Grant {
  id: string;
  subject: string;
  origin: string;
  endpoint?: string;
  scope: Exclude<Scope, "endpoint">;
  session: string;
  action?: string;
  created: string;
  suspended?: boolean;
}

export interface AuditRow {
  seq: number;
  time: string;
  kind: string;
  session?: string;
  columns: { subject: string; location: string; outcome: string };
}

export interface PersonEvent {
  type: "mousemove" | "mousedown" | "mouseup" | "wheel" | "key" | "text" | "back" | "reload" | "accept_dialog" | "dismiss_dialog";
  x?: number;
  y?: number;
  button?: string;
  click_count?: number;
  modifiers?: string;
  delta_x?: number;
  delta_y?: number;
  key?: string;
  text?: string;
}
