import type { ComponentChildren, TargetedSubmitEvent, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: string;
  /** The label of the button that submits. A dialog without one can only be closed. */
  action?: string;
  dangerous?: boolean;
  onSubmit?(form: FormData): void;
  onCancel(): void;
  children: ComponentChildren;
}

/** A modal form. It is open for as long as it is drawn. */
export function Dialog({ title, action, dangerous, onSubmit, onCancel, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removing, gives the focus back to whatever had it.
    return () => element?.close();
  }, []);
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    onSubmit?.(new FormData(event.currentTarget));
  };
  return (
    <dialog ref={dialog} aria-labelledby={heading} onCancel={onCancel}>
      <form onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        {children}
        <div class="actions">
          <button type="button" onClick={onCancel}>
            {action ? "Cancel" : "Close"}
          </button>
          {action && (
            <button type="submit" class={dangerous ? "danger" : "primary"}>
              {action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
