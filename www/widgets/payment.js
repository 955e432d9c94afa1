import { createCell, element } from './cell.js';

const CENTS = 4900;

/** Returns the function that shows what the server has really charged. */
export function mountPayment(side) {
  const cell = createCell('payment', side);
  const charged = element('small', 'books');
  let current;

  async function pay(order) {
    const show = (tone, badge, ...content) =>
      order === current && cell.show(tone, badge, element('p', '', ...content), charged);
    const offer = (text) => Object.assign(element('button', 'link', text), { onclick: () => pay(order) });

    show('waiting', 'Paying', 'One moment…');
    try {
      const policy = { idempotencyKey: order.key };
      await side.json('/api/payments', { method: 'POST', json: { order: order.id, cents: CENTS }, policy });
      show('good', 'Paid', 'Thank you for your order.');
    } catch (error) {
      // Only a ResilienceError has these. Once in doubt, an order stays so until the server says that it is paid.
      order.key ??= error.idempotencyKey;
      order.isInDoubt ||= error.outcome === 'unknown';
      if (order.isInDoubt) show('warn', 'Status unknown', 'It may have gone through. ', offer('Retry safely'));
      else if (error.outcome) show('warn', 'Not charged', 'The shop cannot take it now. ', offer('Try again'));
      else show('bad', 'Failed', 'Payment failed. ', offer('Try again'));
    }
  }

  cell.show('idle', 'Ready', 'No order yet.');
  document.getElementById('pay').addEventListener('click', () => {
    current = { id: crypto.randomUUID() };
    charged.textContent = '';
    pay(current);
  });

  return ({ charges }) => {
    const times = charges.filter((id) => id === current?.id).length;
    charged.textContent = `On the server: ${['not charged', 'charged once', 'charged twice'][times] ?? `charged ${times} times`}`;
    charged.classList.toggle('alarm', times > 1);
  };
}
