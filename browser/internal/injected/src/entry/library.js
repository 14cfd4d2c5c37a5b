// The page functions for input, snapshots and captures.

import { waitForMutation } from "../activity/scheduling.js";
import { waitUntilSettled } from "../activity/settle.js";
import { drawBadges, removeBadges } from "../capture/badges.js";
import { expandPage, finishExpansion, restoreExpandedPage } from "../capture/full-page.js";
import { scanSensitiveFields, unmaskFields } from "../capture/masking.js";
import { restorePagePosition, translatePage, waitForPaint } from "../capture/painting.js";
import { startDownload } from "../dom/download.js";
import { resolveElementId } from "../dom/ids.js";
import { listLinks } from "../dom/links.js";
import { generateSelectors } from "../dom/selector-generator.js";
import { getDocumentOrProbe, registerClosedRoot, resetReportedHosts } from "../dom/shadow.js";
import { listStorageItems } from "../dom/storage.js";
import { attributeRevealsValue, canReadValue, getEnclosingField, getFieldValue, isField, readValue } from "../fields/fields.js";
import { readEditedField, readUnmaskedText } from "../fields/person.js";
import { queryElements } from "../fields/query.js";
import { readSecretContext, selectFieldValue } from "../fields/secret.js";
import { isSensitive, isSensitiveAttribute, readSensitiveValues } from "../fields/sensitive.js";
import { checkPickedDate, ignoreOpenCalendars, readCalendar } from "../input/calendar.js";
import { beginSelection, checkChosenOption, findOption, isPopupOpen, removeFilter, scrollOptions } from "../input/combobox.js";
import { inspectControl } from "../input/controls.js";
import { inspectDisclosure } from "../input/disclosure.js";
import { beginDrag, checkDrag, getDropDisplacement, waitForDragResponse } from "../input/drag.js";
import { checkEditorSelection, pasteText } from "../input/editor.js";
import { beginFill, checkFilledValue, finishFill, getExceededMaxLength, insertSecret, recordClearing, setPickerValue, validateText } from "../input/fill.js";
import { describeFocus, focusElement, hasFocus, setFocused } from "../input/focus.js";
import { describePoint, filterVisible, findClickablePoint, prepareCoordinateClick, translateFramePoint } from "../input/hit-target.js";
import { checkSelectedOptions, findSelectWithOption, matchOptions, selectMatchedOptions } from "../input/options.js";
import { scrollContainer } from "../input/scroll.js";
import { advanceSegment } from "../input/segments.js";
import { readSteppers } from "../input/stepper.js";
import { finishInputTracking, getInputOutcome, interceptDrop, isDragActive } from "../input/tracking.js";
import { beginTyping, checkTypedText } from "../input/value.js";
import { shared } from "../shared.js";
import { updateListenerTargets } from "../snapshot/listeners.js";
import { readMarkup, walkMarkup } from "../snapshot/markup.js";
import { filterByScope } from "../snapshot/scope.js";
import { readOutline } from "../snapshot/snapshot.js";
import { hasVisibleText } from "../visibility/visibility.js";

export const libraryExports = {
  attributeRevealsValue, canReadValue, getEnclosingField, getFieldValue, hasVisibleText, isField, isSensitive, isSensitiveAttribute, queryElements, walkMarkup,
};

// A document can receive this bundle twice. The first copy stays in use, because it owns the element ids.
if (!shared.library) {
  shared.library = libraryExports;
  Object.assign(shared.pageFunctions, {
    expandPage, finishExpansion, restoreExpandedPage,

    advanceSegment, beginDrag, beginFill, beginSelection, beginTyping, checkChosenOption, checkDrag, checkEditorSelection, checkFilledValue,
    checkPickedDate, checkSelectedOptions, checkTypedText, describePoint, findOption, findSelectWithOption, getDropDisplacement, hasFocus,
    ignoreOpenCalendars, inspectDisclosure, isPopupOpen, matchOptions, pasteText, readCalendar, readSteppers, recordClearing, removeFilter, scrollOptions, selectMatchedOptions,
    readEditedField, readUnmaskedText, setFocused, waitForDragResponse,

    describeFocus, drawBadges, filterVisible, findClickablePoint, finishFill, finishInputTracking, focusElement, generateSelectors,
    getDocumentOrProbe, getExceededMaxLength, getInputOutcome, insertSecret, inspectControl, interceptDrop, isDragActive, listLinks, listStorageItems,
    prepareCoordinateClick, readMarkup, readOutline, readSecretContext, readSensitiveValues, readValue, registerClosedRoot, removeBadges, resetReportedHosts,
    resolveElementId, restorePagePosition, scanSensitiveFields, scrollContainer, selectFieldValue, setPickerValue, startDownload, translateFramePoint,
    translatePage, unmaskFields, validateText, waitForMutation, waitForPaint, waitUntilSettled,
    filterByScope, updateListenerTargets,
  });
}
