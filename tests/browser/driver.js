'use strict';

function look(page) {
    const visible = selector => [...page.querySelectorAll(selector)].filter(node => node.checkVisibility());
    const texts = selector => visible(selector).map(node => node.innerText.replace(/\s+/g, ' ').trim()).join('; ');
    const pointers =
        visible('.stack .line')
            .filter(line => line.firstChild.textContent)
            .map(line => `${line.firstChild.textContent.replace(/\s/g, '')}${line.querySelector('.cell').textContent}`);
    return [
        `heading=${texts('h1')}`,
        `subtitle=${texts('.subtitle')}`,
        `step=${texts('.current span')}`,
        `code=${texts('.current pre')}`,
        `listed=${texts('.now pre')}`,
        `faults=${texts('.current .bad')}`,
        `pointers=${pointers.join(', ')}`,
        `chain=${visible('.chained').length}`,
        `held=${texts('.slots .box:not(.future, .past) .value')}`,
        `matches=${texts('[role=option]')}`,
        `focus=${page.activeElement.id}`,
        `scrolls sideways=${page.documentElement.scrollWidth > page.documentElement.clientWidth}`,
        `foreign elements=${page.querySelectorAll('img, marquee').length}`,
        `requests=${page.defaultView.performance.getEntriesByType('resource').length}`,
    ].join('|');
}

function act(page, action) {
    const [, verb, rest] = action.match(/(\S+) ?(.*)/);
    const focus = page.activeElement;
    if (verb === 'click') {
        [...page.querySelectorAll('button')].find(button => button.textContent.includes(rest)).click();
    } else if (verb === 'type') {
        focus.value = rest;
        focus.dispatchEvent(new Event('input'));
    } else if (verb !== 'look') {
        focus.dispatchEvent(new KeyboardEvent('keydown', {key: verb, bubbles: true, cancelable: true}));
    }
}

const frame = Object.assign(document.createElement('iframe'), {src: address, width, height: 700});
frame.onload = () => {
    for (const action of actions) {
        act(frame.contentDocument, action);
        document.getElementById('seen').append(`\nseen:|${look(frame.contentDocument)}|\n`);
    }
};
document.body.append(frame);
