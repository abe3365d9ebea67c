import { showView } from '../view3d/viewer/viewer.js';

/** Gives the lines of points at the end of the report, each as soon as the browser has read it. */
async function* embeddedLines() {
  for (;;) {
    const line = document.querySelector('script.points');
    if (line?.nextSibling) {
      line.remove();
      yield line.textContent ?? '';
    } else if (document.readyState === 'loading') {
      await new Promise(resolve => setTimeout(resolve, 30));
    } else {
      return;
    }
  }
}

const holder = /** @type {HTMLElement} */ (document.getElementById('view'));
showView(holder, embeddedLines()).catch(error => {
  holder.append(`The 3D view could not be loaded. The file may be cut short, or the browser too old. (${error})`);
});
