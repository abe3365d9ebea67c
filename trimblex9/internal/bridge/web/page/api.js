// The bridge's API. The token travels in a header, and nowhere else.

const KEY = 'x9-token';
let token = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export const hasToken = () => Boolean(token);

export function useToken(value, remember) {
  token = value;
  (remember ? localStorage : sessionStorage).setItem(KEY, value);
}

export function forgetToken() {
  token = null;
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

// path is a template tag that keeps each value inside its own segment.
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

// request throws an Error that has the reply's status, or none if the bridge did not answer.
async function request(method, route, body, signal = AbortSignal.timeout(30_000)) {
  const options = { method, signal, headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const reply = await fetch(`../v1${route}`, options).catch(() => {
    throw new Error('The bridge did not answer.');
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ title: `The bridge answered ${reply.status}` }));
  const message = [problem.title, problem.detail].filter(Boolean).join(': ');
  throw Object.assign(new Error(`${message}. ${problem.hint ?? ''}`), { status: reply.status });
}

export const get = async route => (await request('GET', route)).json();
export const blob = async route => (await request('GET', route)).blob();
export const post = (route, body) => request('POST', route, body);
export const remove = route => request('DELETE', route);

// watch calls changed whenever the bridge has news, and reconnects for as long as the page lives.
export async function watch(changed) {
  for (;;) {
    try {
      const reader = (await request('GET', '/events', undefined, null)).body.getReader();
      while (!(await reader.read()).done) changed();
    } catch {
      // The status line says when the bridge is away.
    }
    await new Promise(resolve => setTimeout(resolve, 3000));
  }
}
