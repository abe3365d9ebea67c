// Signing in, the forms, and keeping the page fresh.

import { forgetToken, get, hasToken, post, useToken, watch } from './api.js';
import { statusPills } from './cards.js';
import { byId, complain, el, onSubmit, show } from './dom.js';
import { tabs, work } from './views.js';

let rules;
let projects = [];
let chosen; // until the person picks a project, the page follows the newest job

const currentTab = () => Object.keys(tabs).find(tab => `#${tab}` === location.hash) ?? 'now';
const option = (value, name) => el('option', { value }, name);

async function draw() {
  const [status, jobs] = await Promise.all([get('/status'), get('/jobs?limit=250')]);
  show(byId('status'), statusPills(status, rules));
  projects = await get('/projects').catch(() => projects); // approving must not depend on the scanner
  show(byId('project'), projects.map(project => [option, project.project_id, project.name]));
  const project = [chosen, jobs[0]?.project_id, projects.at(-1)?.project_id].find(id => projects.some(p => p.project_id === id));
  byId('project').value = project ?? '';
  const context = { jobs, project, nameOf: id => projects.find(p => p.project_id === id)?.name ?? 'an unlisted project' };
  await Promise.all([work(context), tabs[currentTab()](context)]);
}

let drawing = false, stale = false;

// refresh draws now, or once more after the drawing that is under way.
async function refresh() {
  stale = true;
  if (drawing || document.hidden) return;
  drawing = true;
  while (stale) {
    stale = false;
    await draw().catch(error => {
      if (error.status === 401) signOut();
      else if (error.status) complain(error.message);
      else show(byId('status'), statusPills(null));
    });
    await new Promise(resolve => setTimeout(resolve, 300));
  }
  drawing = false;
}

function showTab() {
  for (const link of document.querySelectorAll('nav a')) {
    const current = link.hash === `#${currentTab()}`;
    link.ariaCurrent = current ? 'page' : null;
    document.querySelector(link.hash).hidden = !current;
  }
  scrollTo(0, 0);
  refresh();
}

function signOut() {
  forgetToken();
  location.reload();
}

async function start() {
  const { name, role } = await get('/whoami');
  rules = await get('/rules');
  const isPerson = ['operator', 'admin'].includes(role);
  document.body.classList.toggle('is-person', isPerson);
  document.body.classList.toggle('is-writer', role !== 'viewer');
  byId('who').textContent = `Signed in as ${name} (${role}).${isPerson ? '' : ' Only an operator can approve or sign off.'}`;
  byId('sign-in').remove();
  byId('app').hidden = false;
  addEventListener('hashchange', showTab);
  document.addEventListener('acted', refresh);
  document.addEventListener('visibilitychange', refresh);
  setInterval(refresh, 5000);
  showTab();
  watch(refresh);
}

// enter keeps a token only if the bridge may yet take it.
const enter = () => start().catch(error => {
  if ([401, 403].includes(error.status)) forgetToken();
  byId('sign-in').hidden = false;
  complain(error.status === 401 ? 'The bridge does not know that token.' : error.message);
});

onSubmit(byId('sign-in'), ({ token, remember }) => {
  useToken(token.value.trim(), remember.checked);
  return enter();
});

onSubmit(byId('grant'), ({ hours, scans, colour }) => post('/grants', {
  project_id: byId('project').value,
  expires_at: new Date(Date.now() + hours.valueAsNumber * 3_600_000).toISOString(),
  max_scans: scans.valueAsNumber,
  allow_color: colour.checked,
  note: 'given on the web page',
}));

onSubmit(byId('note'), async ({ text }) => {
  await post('/log', { text: text.value, project_id: byId('project').value });
  text.value = '';
});

byId('project').onchange = ({ target }) => {
  chosen = target.value;
  refresh();
};
byId('sign-out').onclick = signOut;
byId('problem').onclick = () => complain('');

if (hasToken()) enter();
else byId('sign-in').hidden = false;
