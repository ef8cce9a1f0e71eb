import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import { useMediaQuery } from "./hooks";
import { withStorage } from "./storage";

const STORAGE_KEY = "ingle-theme";

export const DarkContext = createContext(false);

export function useDarkTheme(): boolean {
  return useContext(DarkContext);
}

/** Whether the theme is dark, and a switch. Switching back to the system's theme follows the system again. */
export function useThemeChoice(): [boolean, () => void] {
  const systemIsDark = useMediaQuery("(prefers-color-scheme: dark)");
  const [choice, setChoice] = useState(() => withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? "");
  const isDark = choice ? choice === "dark" : systemIsDark;
  useLayoutEffect(() => document.documentElement.setAttribute("data-theme", choice), [choice]);

  function toggle() {
    const next = isDark !== systemIsDark ? "" : isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(STORAGE_KEY, next));
    setChoice(next);
  }
  return [isDark, toggle];
}
