/** The server's side of `Idempotency-Key`: one charge per key, however often the request arrives. */
export function createPayments() {
  const byKey = new Map();
  const charges = [];

  return {
    charges: () => [...charges],
    reset() {
      byKey.clear();
      charges.length = 0;
    },
    async pay({ headers, body }, work) {
      const key = headers['idempotency-key'];
      const known = byKey.get(key);
      if (known && !known.body.equals(body)) {
        return { status: 422, json: { error: 'This key belongs to another payment' } };
      }
      if (known && !known.answer) return { status: 409, json: { error: 'This payment is still running' } };
      if (known) {
        await work();
        return known.answer;
      }

      const payment = { body, answer: undefined };
      if (key !== undefined) byKey.set(key, payment);
      await work();
      charges.push({ key, body: body.toString() });
      payment.answer = { status: 201, json: { id: charges.length } };
      return payment.answer;
    },
  };
}
